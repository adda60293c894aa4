# RUN: %python %s
"""Cases that other implementations of these ops have got wrong, with answers worked by hand."""

import platform
import unittest

import numpy as np
from library import DTYPES, TARGETS, TYPE_NAMES, Library, Strings, VoxError, check, compare


def spell(array):
    """The type of `array`, with every size dynamic."""
    if isinstance(array, Strings):
        return "tensor<?x!vox.string>"
    return f"tensor<{'?x' * array.ndim}{TYPE_NAMES[array.dtype]}>"


def program(op, clauses, source, result):
    return f"""func.func @main(%x: {source}) -> {result} {{
      %y = vox.{op} %x {clauses} : {source} -> {result}
      return %y : {result}
    }}"""


def expect(op, clauses, x, y, tolerance=0):
    check(program(op, clauses, spell(x), spell(y)), [x], [y], tolerance)


def row(values, dtype="f32", width=1):
    return np.array(values, DTYPES[dtype]).reshape(1, 1, 1, -1, width)


def pool(x, y, size, stride, padding, dtype="f32"):
    clauses = f"ksize = [1, 1, 1, {size}, 1] strides = [1, 1, 1, {stride}, 1] padding = {padding}"
    expect("avg_pool3d", clauses, row(x, dtype), row(y, dtype))


def patches(x, y, size, stride, padding):
    clauses = f"ksizes = [1, 1, 1, {size}, 1] strides = [1, 1, 1, {stride}, 1] padding = {padding}"
    expect("extract_volume_patches", clauses, row(x, "i32"), row(y, "i32", size))


def explicit(before, after):
    return f"EXPLICIT explicit_paddings = [0, 0, 0, 0, 0, 0, {before}, {after}, 0, 0]"


class Pool(unittest.TestCase):
    def test_same_counts_only_real_cells(self):
        pool([2, 4, 6], [3, 4, 5], 3, 1, "SAME")

    def test_same_with_a_stride_past_the_window_does_not_crop(self):
        pool([1, 2, 3, 4, 5, 6], [1, 4], 1, 3, "SAME")

    def test_ceil_mode_drops_a_window_that_starts_in_the_padding(self):
        pool([2, 4, 6], [2, 5], 2, 2, explicit(1, 1) + " ceil_mode = true")

    def test_the_overhang_of_ceil_mode_never_counts(self):
        pool([2, 4, 6], [3, 6], 2, 2, "VALID ceil_mode = true count_include_pad = true")

    def test_dilation_with_padding(self):
        pool([2, 4, 6], [4, 4, 4], 2, 1, explicit(1, 1) + " dilations = [1, 1, 1, 2, 1]")

    def test_a_window_of_padding_gives_zero(self):
        pool([2], [0, 2], 1, 1, explicit(1, 0))

    def test_a_window_just_past_the_input_gives_no_outputs(self):
        pool([1, 2], [], 3, 1, "VALID")

    def test_narrow_floats_are_summed_wide(self):
        pool([60000] * 4, [60000], 4, 1, "VALID", "f16")
        pool([1] * 512, [1], 512, 1, "VALID", "bf16")

    def test_extreme_values_touch_only_their_windows(self):
        lowest = float(np.finfo(np.float32).min)
        x = [np.inf, 1, 1, np.nan, 1, 1, lowest, 1, 1]
        pool(x, [np.inf, 1, np.nan, np.nan, 1, lowest / 2, lowest / 2, 1], 2, 1, "VALID")

    def test_empty_batch(self):
        clauses = "ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = SAME"
        x, y = np.zeros((0, 4, 4, 4, 2), np.float32), np.zeros((0, 2, 2, 2, 2), np.float32)
        expect("avg_pool3d", clauses, x, y)

    def test_the_mean_of_256_cubed_is_right_to_2e_5(self):
        noise = np.random.default_rng(0).random((1, 256, 256, 256, 1), np.float32)
        for x in (noise, np.full_like(noise, 0.1)):
            mean = x.mean(dtype=np.float64)
            for clauses, shape in (
                ("[1, 256, 256, 256, 1] strides = [1, 1, 1, 1, 1] padding = VALID", x.shape),
                (
                    "[1, 1, 256, 256, 256] strides = [1, 1, 1, 1, 1] padding = VALID"
                    " data_format = NCDHW",
                    (1, 1, 256, 256, 256),
                ),
            ):
                y = row([mean])
                expect("avg_pool3d", f"ksize = {clauses}", x.reshape(shape), y, 2e-5 * mean)


class IntegerPool(unittest.TestCase):
    def test_ties_go_to_even(self):
        pool([0, 1, 1, 2, -1, -2, -3, -2, -1, 0], [0, 2, -2, -2, 0], 2, 2, "VALID", "i8")
        pool([2, 3, 4], [2, 3, 4], 3, 1, "SAME", "ui16")

    def test_extremes_do_not_overflow(self):
        for dtype in ("i8", "ui8", "i16", "ui16", "i32", "ui32"):
            low, high = np.iinfo(DTYPES[dtype]).min, np.iinfo(DTYPES[dtype]).max
            pool([low] * 300 + [high] * 300, [low, high], 300, 300, "VALID", dtype)

    def test_a_sum_of_more_than_64_bits(self):
        size = f"[1, {1 << 11}, {1 << 11}, {1 << 11}, 1]"
        pads = "[0, 0, 2047, 0, 2047, 0, 2046, 0, 0, 0]"
        clauses = f"ksize = {size} strides = {size} padding = EXPLICIT explicit_paddings = {pads}"
        x, y = row([2**32 - 1, 2**32 - 2], "ui32"), row([2**32 - 2], "ui32")
        check(program("avg_pool3d", clauses, "tensor<1x1x1x2x1xui32>", spell(y)), [x], [y])


class MaxPool(unittest.TestCase):
    CLAUSES = "ksize = [1, 1, 1, 2, 1] strides = [1, 1, 1, 2, 1] padding = EXPLICIT explicit_paddings = [0, 0, 0, 0, 0, 0, 3, 0, 0, 0]"

    def test_padding_never_wins_and_a_nan_always_does(self):
        expect("max_pool3d", self.CLAUSES, row([-5, np.nan, 7]), row([-np.inf, -5, np.nan]))

    def test_signed_and_unsigned(self):
        expect("max_pool3d", self.CLAUSES, row([-5, -1, 7], "i8"), row([-128, -5, 7], "i8"))
        expect("max_pool3d", self.CLAUSES, row([5, 255, 7], "ui8"), row([0, 5, 255], "ui8"))


class Fold(unittest.TestCase):
    def fold(self, x, y, size, stride, rest):
        clauses = f"sizes = [1, 1, {len(y)}] ksizes = [1, 1, 1, {size}, 1] strides = [1, 1, 1, {stride}, 1]"
        expect("fold_volume_patches", f"{clauses} padding = {rest}", row(x, width=size), row(y))

    def test_overlaps_and_what_no_patch_covers(self):
        self.fold([1, 2, 3, 5, 6, 7], [1, 2, 8, 6, 7, 0], 3, 2, "VALID")
        self.fold([1, 2, 3, 5, 6, 7], [1, 2, 4, 6, 7, 0], 3, 2, "VALID reduction = MEAN")

    def test_same_with_a_stride_past_the_window_crops(self):
        self.fold([1, 2], [0, 0, 1, 0, 0, 0, 0, 2, 0, 0], 1, 5, "SAME")

    def test_the_largest_stride_takes_no_memory(self):
        self.fold([1, 2], [1, 2, 0], 2, 1 << 31, "VALID")


class Pad(unittest.TestCase):
    def test_the_longest_of_each_mode(self):
        x = np.int16([1, 2, 3])
        expect("pad", "low = [4] high = [1] mode = EDGE", x, np.int16([1, 1, 1, 1, 1, 2, 3, 3]))
        expect("pad", "low = [2] high = [2] mode = REFLECT", x, np.int16([3, 2, 1, 2, 3, 2, 1]))
        expect("pad", "low = [3] high = [1] mode = SYMMETRIC", x, np.int16([3, 2, 1, 1, 2, 3, 3]))


class Patches(unittest.TestCase):
    def test_same_pads_with_zeros(self):
        patches([1, 2], [0, 1, 2, 1, 2, 0], 3, 1, "SAME")

    def test_same_with_a_stride_past_the_window_crops(self):
        patches([1, 2, 3, 4, 5, 6], [2, 5], 1, 3, "SAME")

    def test_the_output_size_is_truncated_toward_zero(self):
        patches([1], [], 4, 2, "VALID")

    def test_dilation(self):
        patches([1, 2, 3, 4], [1, 3, 2, 4], 2, 1, "VALID dilations = [1, 1, 1, 2, 1]")

    def test_the_order_is_plane_row_column_channel_and_bits_are_kept(self):
        signalling_nans = (np.arange(16, dtype=np.uint32) + 0x7F800001).view(np.float32)
        clauses = "ksizes = [1, 2, 2, 2, 1] strides = [1, 1, 1, 1, 1] padding = VALID"
        x, y = signalling_nans.reshape(1, 2, 2, 2, 2), signalling_nans.reshape(1, 1, 1, 1, 16)
        expect("extract_volume_patches", clauses, x, y)


class Diagonals(unittest.TestCase):
    def test_each_alignment(self):
        matrix = np.int32([[1, 2], [3, 4]])
        for align, band in {
            "RIGHT_LEFT": [[0, 2], [1, 4], [3, 0]],
            "LEFT_RIGHT": [[2, 0], [1, 4], [0, 3]],
            "LEFT_LEFT": [[2, 0], [1, 4], [3, 0]],
            "RIGHT_RIGHT": [[0, 2], [1, 4], [0, 3]],
        }.items():
            expect("matrix_diag_part", f"k = [-1, 1] align = {align}", matrix, np.int32(band))

    def test_tall_wide_and_empty_matrices(self):
        tall = np.int32([[1, 2], [3, 4], [5, 6]])
        expect("matrix_diag_part", "", tall, np.int32([1, 4]))
        expect("matrix_diag_part", "k = [2, 2]", tall.T, np.int32([5]))
        expect("matrix_diag_part", "", np.zeros((2, 0, 3), np.int32), np.zeros((2, 0), np.int32))


class Decode(unittest.TestCase):
    def test_pads_and_then_swaps(self):
        clauses = "little_endian = false fixed_length = 4"
        strings = Strings([b"\1\2\3", b"", b"\1\2\3\4\5"])
        expect("decode_raw", clauses, strings, np.int16([[258, 768], [0, 0], [258, 772]]))
        expect("decode_raw", clauses, np.uint8([[1, 2, 3]]), np.int16([[258, 768]]))

    def test_each_part_of_a_complex_number_is_swapped_by_itself(self):
        strings = Strings([np.array([1, 2], ">f4").tobytes()])
        expect("decode_raw", "little_endian = false", strings, np.complex64([[1 + 2j]]))

    def test_a_bool_is_any_byte_but_zero(self):
        expect("decode_raw", "", Strings([b"\0\2\xff\0"]), np.bool_([[0, 1, 1, 0]]))

    def test_empty_strings_and_no_strings(self):
        expect("decode_raw", "", Strings([b"", b""]), np.zeros((2, 0), np.float32))
        expect("decode_raw", "", Strings([]), np.zeros((0, 0), np.float32))
        text = program("decode_raw", "", "tensor<?x!vox.string>", "tensor<?x7xf32>")
        check(text, [Strings([])], [np.zeros((0, 7), np.float32)])

    def test_an_odd_address_is_not_streamed_to(self):
        text = program("decode_raw", "fixed_length = 12480", spell(Strings([])), "tensor<?x?xui8>")
        strings, expected = Strings([b"\1" * 383, b"\1" * 10522]), np.zeros((2, 12480), np.uint8)
        expected[0, :383] = expected[1, :10522] = 1
        library = Library(text, "--cpu=x86-64" if platform.machine() == "x86_64" else "--cpu=")
        compare(library.run([strings], [expected])[0], expected)


class EmptyViews(unittest.TestCase):
    def test_a_size_that_only_inference_knows_to_be_zero(self):
        text = """func.func @main(%x: tensor<?x0xf32>, %n: index) -> (tensor<?xf32>, tensor<?x?xf32>) {
          %0 = math.absf %x : tensor<?x0xf32>
          %1 = tensor.cast %0 : tensor<?x0xf32> to tensor<?x?xf32>
          %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
          %3 = tensor.extract_slice %1[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
          return %2, %3 : tensor<?xf32>, tensor<?x?xf32>
        }"""
        empty = np.zeros((3, 0), np.float32)
        check(text, [empty, np.array(0)], [empty.ravel(), empty[:0]])


class RunTimeChecks(unittest.TestCase):
    def refuses(self, op, clauses, x, result, message):
        like = np.zeros([1] * result.count("x"), np.float32)
        for target in TARGETS:
            library = Library(program(op, clauses, spell(x), result), f"--target={target}")
            with self.assertRaisesRegex(VoxError, rf"^program.mlir:2:12: error: .*{message}"):
                library.run([x], [like])

    def test_windows(self):
        clauses = "ksize = [1, 1, 1, 9, 1] strides = [1, 1, 1, 1, 1] padding = VALID"
        result = "tensor<?x?x?x3x?xf32>"
        self.refuses("avg_pool3d", clauses, row([1, 2]), result, "width axis, but spans 9 .* has 2")
        self.refuses("avg_pool3d", clauses, row([1] * 9), result, "3 is declared as 3, but is 1")

    def test_diagonals(self):
        matrix = np.zeros((2, 3), np.float32)
        self.refuses("matrix_diag_part", "k = [3, 3]", matrix, "tensor<?xf32>", "2x3 matrix")

    def test_folds_and_pads(self):
        clauses = (
            "sizes = [1, 1, 6] ksizes = [1, 1, 1, 2, 1] strides = [1, 1, 1, 2, 1] padding = VALID"
        )
        volume = "tensor<?x?x?x?x?xf32>"
        self.refuses(
            "fold_volume_patches", clauses, row([1] * 4, width=2), volume, "be 3, but is 2"
        )
        self.refuses(
            "fold_volume_patches", clauses, row([1] * 9, width=3), volume, "2 taps, but has 3"
        )
        clauses = "low = [2] high = [0] mode = REFLECT"
        self.refuses("pad", clauses, np.float32([1, 2]), "tensor<?xf32>", "3 or more, .* has 2")

    def test_second_operands(self):
        for op, clauses, message in (
            ("matrix_set_diag", "", "dimension 0 of diagonals must be 2, but is 5"),
            ("correlate1d", "axis = 1", "must fit axis 1, but spans 5 where the input has 3"),
        ):
            text = f"""func.func @main(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<?x?xf32> {{
              %0 = vox.{op} %x, %y {clauses} : tensor<?x?xf32>, tensor<?xf32> -> tensor<?x?xf32>
              return %0 : tensor<?x?xf32>
            }}"""
            x = np.zeros((2, 3), np.float32)
            for target in TARGETS:
                with self.assertRaisesRegex(VoxError, f"program.mlir:2:.*{message}"):
                    Library(text, f"--target={target}").run([x, np.zeros(5, np.float32)], [x])

    def test_substrings(self):
        text = """func.func @main(%s: tensor<?x!vox.string>) -> tensor<?x?xui8> {
          %0 = vox.substr %s pos = 2 len = -1 : tensor<?x!vox.string> -> tensor<?x!vox.string>
          %1 = vox.decode_raw %0 : tensor<?x!vox.string> -> tensor<?x?xui8>
          return %1 : tensor<?x?xui8>
        }"""
        check(text, [Strings([b"ab\1", b"cd\2"])], [np.uint8([[1], [2]])])
        with self.assertRaisesRegex(VoxError, "is 2 where string 1 has 1 bytes"):
            Library(text).run([Strings([b"ab", b"c"])], [np.uint8([[1]])])

    def test_strings(self):
        result = "tensor<?x?xf32>"
        self.refuses("decode_raw", "", Strings([b"12345"]), result, "size, 4, but is 5 bytes")
        self.refuses(
            "decode_raw", "", Strings([b"1234", b""]), result, "4 bytes and string 1 has 0"
        )


unittest.main()
