# RUN: %python %s
"""Forms of upstream's ops that are easy to compile wrongly, each on every target."""

import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from library import TARGETS, TYPE_NAMES, Library, VoxError, check

ROW = np.arange(8, dtype=np.int32)


def generic(maps, kinds, operands, body):
    maps = ", ".join(f"affine_map<{text}>" for text in maps)
    kinds = ", ".join(f'"{kind}"' for kind in kinds)
    return (
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {operands} {body}"
    )


def main(parameters, result, body):
    """`body` defines %result."""
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 4))
    return f"func.func @main({parameters}) -> {result} {{{constants}{body}\nreturn %result : {result}}}"


def generate(parameters, element, body):
    """Eight elements, each of which is the %element of its %i."""
    text = f"^bb0(%i: index): {body} tensor.yield %element : {element}"
    tensor = f"tensor<8x{element}>"
    return main(parameters, tensor, f"%result = tensor.generate {{ {text} }} : {tensor}")


class Case(unittest.TestCase):
    def refuses(self, text, arguments, like, message):
        for target in TARGETS:
            with self.assertRaisesRegex(VoxError, message):
                Library(text, f"--target={target}").run(arguments, [like])


class Maps(Case):
    def update(self, read, write, body="linalg.yield %in : i32", kinds=("parallel",)):
        """The first loop goes over %n, and the second, if there is one, over %x."""
        loops = "(i, j)" if len(kinds) == 2 else "(i)"
        op = generic(
            [f"{loops} -> ({text})" for text in ("i", read, write)],
            kinds,
            "ins(%n, %x : tensor<?xi32>, tensor<?xi32>) outs(%y : tensor<?xi32>)",
            f"{{ ^bb0(%0: i32, %in: i32, %out: i32): {body} }} -> tensor<?xi32>",
        )
        parameters = "%n: tensor<?xi32>, %x: tensor<?xi32>, %y: tensor<?xi32>"
        return main(parameters, "tensor<?xi32>", f"%result = {op}")

    def test_what_an_output_map_skips_is_kept(self):
        expected = np.int32([9, 0, 9, 1, 9, 2, 9, 9])
        check(self.update("i", "2 * i + 1"), [ROW[:3], ROW[:3], ROW * 0 + 9], [expected])

    def test_outputs_that_overlap_accumulate_and_keep_their_size(self):
        body = "%sum = arith.addi %in, %out : i32 linalg.yield %sum : i32"
        text = self.update("j", "2 * i + j", body, ["reduction"] * 2)
        check(text, [ROW[:2], ROW[1:4], ROW[:6] * 0], [np.int32([1, 2, 4, 2, 3, 0])])

    def test_both_ends_of_a_map_are_checked(self):
        for read, size in (("7 - i", 7), ("3 - i", 8), ("i floordiv 2", 2), ("(i + 3) mod 8", 7)):
            self.refuses(self.update(read, "i"), [ROW[:5], ROW[:size], ROW[:5]], ROW, "operand 1")

    def test_a_map_in_a_loop_that_divides(self):
        op = generic(
            ["(i, j) -> ((i + j) mod 4)", "(i, j) -> (i, j)"],
            ["parallel"] * 2,
            "ins(%x : tensor<4xi32>) outs(%last : tensor<1x?xi32>)",
            "{ ^bb0(%in: i32, %out: i32): %0 = arith.addi %in, %out : i32 linalg.yield %0 : i32 }",
        )
        text = main(
            "%x: tensor<4xi32>, %y: tensor<1x?xi32>",
            "tensor<1x?xi32>",
            f"""
          %result = scf.for %turn = %c0 to %c2 step %c1 iter_args(%last = %y) -> tensor<1x?xi32> {{
            %next = {op} -> tensor<1x?xi32>
            scf.yield %next : tensor<1x?xi32>
          }}""",
        )
        check(text, [ROW[:4], ROW[None, :5] * 0], [np.int32([[0, 2, 4, 6, 0]])])


class Regions(Case):
    def test_a_loop_whose_tensor_grows_from_nothing(self):
        text = main(
            "%x: tensor<?xi32>",
            "tensor<?xi32>",
            """
          %none = tensor.empty(%c0) : tensor<?xi32>
          %result = scf.for %i = %c0 to %c2 step %c1 iter_args(%all = %none) -> tensor<?xi32> {
            %more = tensor.concat dim(0) %all, %x : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
            scf.yield %more : tensor<?xi32>
          }""",
        )
        check(text, [ROW[:3]], [np.int32([0, 1, 2, 0, 1, 2])])

    def test_a_generate_inside_another(self):
        text = generate(
            "",
            "index",
            """
          %inner = tensor.generate { ^bb0(%j: index):
            %product = arith.muli %i, %j : index
            tensor.yield %product : index
          } : tensor<8xindex>
          %element = tensor.extract %inner[%i] : tensor<8xindex>""",
        )
        check(text, [], [np.arange(8) ** 2])

    def test_a_switch_that_passes_an_argument_on(self):
        text = main(
            "%x: tensor<8xi32>, %y: tensor<8xi32>, %which: index",
            "tensor<8xi32>",
            """
          %0 = scf.index_switch %which -> tensor<8xi32>
            case 1 { scf.yield %x : tensor<8xi32> }
            case 5 { scf.yield %y : tensor<8xi32> }
            default { scf.yield %x : tensor<8xi32> }
          %nine = arith.constant 9 : i32
          %result = tensor.insert %nine into %0[%c0] : tensor<8xi32>""",
        )
        for which, sign in ((1, 1), (5, -1), (7, 1)):
            check(text, [ROW, -ROW, np.array(which)], [np.int32([9, *ROW[1:] * sign])])

    def test_each_case_of_a_long_switch(self):
        values = [9, -3, 0, 4, 7, 2]
        cases = "".join(
            f"case {value} {{ %0 = arith.constant dense<{value}> : tensor<8xi32>"
            " scf.yield %0 : tensor<8xi32> }"
            for value in values
        )
        default = "default { scf.yield %x : tensor<8xi32> }"
        body = f"%result = scf.index_switch %which -> tensor<8xi32> {cases} {default}"
        text = main("%x: tensor<8xi32>, %which: index", "tensor<8xi32>", body)
        for target in TARGETS:
            library = Library(text, f"--target={target}")
            for which in range(-4, 11):
                (result,) = library.run([ROW, np.array(which)], [ROW])
                np.testing.assert_array_equal(result, which if which in values else ROW)

    def test_a_parallel_reduction(self):
        text = main(
            "%x: tensor<8xi32>",
            "i32",
            """
          %one = arith.constant 1 : i32
          %result = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%one) -> i32 {
            %0 = tensor.extract %x[%i] : tensor<8xi32>
            scf.reduce(%0 : i32) { ^bb0(%a: i32, %b: i32):
              %sum = arith.addi %a, %b : i32
              scf.reduce.return %sum : i32
            }
          }""",
        )
        check(text, [ROW], [np.array(7, np.int32)])

    def test_blocks(self):
        text = main(
            "%x: tensor<8xi32>, %flag: i1",
            "tensor<8xi32>",
            """
          %result = scf.execute_region -> tensor<8xi32> {
            cf.cond_br %flag, ^double, ^end(%x : tensor<8xi32>)
          ^double:
            %0 = arith.addi %x, %x : tensor<8xi32>
            cf.br ^end(%0 : tensor<8xi32>)
          ^end(%y: tensor<8xi32>):
            scf.yield %y : tensor<8xi32>
          }""",
        )
        for flag in (False, True):
            check(text, [ROW, np.array(flag)], [ROW + ROW * flag])

    def test_a_tensor_that_loses_its_rank_in_a_branch(self):
        text = main(
            "%x: tensor<8xi32>, %flag: i1",
            "index",
            """
          %scalar = arith.constant dense<0> : tensor<i32>
          %either = scf.if %flag -> tensor<*xi32> {
            %0 = tensor.cast %x : tensor<8xi32> to tensor<*xi32>
            scf.yield %0 : tensor<*xi32>
          } else {
            %0 = tensor.cast %scalar : tensor<i32> to tensor<*xi32>
            scf.yield %0 : tensor<*xi32>
          }
          %result = tensor.rank %either : tensor<*xi32>""",
        )
        for flag in (False, True):
            check(text, [ROW, np.array(flag)], [np.array(int(flag))])

    def test_affine_loops_and_indirect_calls(self):
        text = main(
            "%x: tensor<2x4xi32>, %start: i32",
            "i32",
            """
          %add = func.constant @add : (i32, i32) -> i32
          %result = affine.for %i = 0 to 8 step 3 iter_args(%sum = %start) -> i32 {
            %at:2 = affine.delinearize_index %i into (2, 4) : index, index
            %0 = tensor.extract %x[%at#0, %at#1] : tensor<2x4xi32>
            %1 = func.call_indirect %add(%sum, %0) : (i32, i32) -> i32
            affine.yield %1 : i32
          }""",
        )
        text += """func.func private @add(%a: i32, %b: i32) -> i32 {
          %0 = arith.addi %a, %b : i32
          return %0 : i32
        }"""
        check(text, [ROW.reshape(2, 4), np.array(100, np.int32)], [np.array(109, np.int32)])


class Indices(Case):
    def test_unsigned_division_of_a_negative_number(self):
        text = generate(
            "",
            "index",
            """%0 = arith.subi %i, %c2 : index
          %element = arith.divui %0, %c2 : index""",
        )
        check(text, [], [np.int64([2**63 - 1, 2**63 - 1, 0, 0, 1, 1, 2, 2])])

    def test_a_guard_against_a_huge_bound(self):
        text = generate(
            "%bound: index",
            "index",
            """%0 = arith.cmpi sgt, %i, %bound : index
          %element = scf.if %0 -> index { scf.yield %i : index } else { scf.yield %c0 : index }""",
        )
        check(text, [np.array(-(2**63))], [np.arange(8)])

    def test_a_division_stays_behind_its_guard(self):
        text = generate(
            "%n: index",
            "index",
            """%0 = arith.cmpi sgt, %n, %c0 : index
          %element = scf.if %0 -> index {
            %share = arith.divui %c4, %n : index
            %1 = arith.cmpi slt, %i, %share : index
            %2 = scf.if %1 -> index { scf.yield %i : index } else { scf.yield %c0 : index }
            scf.yield %2 : index
          } else { scf.yield %c1 : index }""",
        )
        check(text, [np.array(0)], [np.ones(8, np.int64)])

    def test_a_cast_there_and_back_drops_bits(self):
        text = main(
            "%n: index",
            "index",
            """%0 = arith.index_cast %n : index to i8
          %result = arith.index_cast %0 : i8 to index""",
        )
        check(text, [np.array(511)], [np.array(-1)])

    def test_forty_shuffles(self):
        lines, x = [], np.arange(24, dtype=np.int32)
        expected = x
        for i in range(40):
            lines.append(f"""
              %s{i} = tensor.expand_shape %x{i} [[0, 1]] output_shape [3, 8] : tensor<24xi32> into tensor<3x8xi32>
              %t{i} = linalg.transpose ins(%s{i} : tensor<3x8xi32>) outs(%turned : tensor<8x3xi32>) permutation = [1, 0]
              %x{i + 1} = tensor.collapse_shape %t{i} [[0, 1]] : tensor<8x3xi32> into tensor<24xi32>""")
            expected = expected.reshape(3, 8).T.ravel()
        body = "%turned = tensor.empty() : tensor<8x3xi32>" + "".join(lines).replace(
            "%x40", "%result"
        )
        check(main("%x0: tensor<24xi32>", "tensor<24xi32>", body), [x], [expected])


class Tensors(Case):
    def test_integers_of_odd_widths(self):
        for bits in (4, 24, 100, 320):
            there, back = ("trunci", "extsi") if bits < 32 else ("extsi", "trunci")
            text = main(
                "%x: tensor<8xi32>",
                "tensor<8xi32>",
                f"""
              %table = arith.constant dense<[7, 6, 5, 4, 3, 2, 1, -8]> : tensor<8xi{bits}>
              %0 = arith.{there} %x : tensor<8xi32> to tensor<8xi{bits}>
              %1 = arith.addi %0, %table : tensor<8xi{bits}>
              %2 = arith.divsi %1, %table : tensor<8xi{bits}>
              %result = arith.{back} %2 : tensor<8xi{bits}> to tensor<8xi32>""",
            )
            check(text, [ROW], [np.int32([1, 1, 1, 1, 2, 3, 7, 0])])
            Library(text, "--target=cuda")

    def test_complex_numbers_of_f16(self):
        text = main(
            "%x: f16",
            "f16",
            """%0 = complex.create %x, %x : complex<f16>
          %1 = complex.mul %0, %0 : complex<f16>
          %result = complex.im %1 : complex<f16>""",
        )
        check(text, [np.array(3, np.float16)], [np.array(18, np.float16)])

    def test_a_difference_of_one_dynamic_tensor(self):
        text = main(
            "%x: tensor<?xi32>", "tensor<?xi32>", "%result = arith.subi %x, %x : tensor<?xi32>"
        )
        check(text, [ROW], [ROW * 0])

    def test_a_slice_that_drops_one_of_two_sizes_of_one(self):
        text = main(
            "%x: tensor<2x2x2xi32>",
            "tensor<1x2xi32>",
            """
          %0 = tensor.extract_slice %x[1, 0, 0] [1, 1, 2] [1, 1, 1] : tensor<2x2x2xi32> to tensor<1x2xi32>
          %result = arith.addi %0, %0 : tensor<1x2xi32>""",
        )
        check(text, [ROW.reshape(2, 2, 2)], [np.int32([[8, 10]])])

    def test_a_slice_inserted_into_its_own_source(self):
        text = main(
            "%x: tensor<4000xi32>",
            "tensor<4000xi32>",
            """
          %0 = arith.addi %x, %x : tensor<4000xi32>
          %1 = tensor.extract_slice %0[0] [2000] [1] : tensor<4000xi32> to tensor<2000xi32>
          %result = tensor.insert_slice %1 into %0[1] [2000] [2] : tensor<2000xi32> into tensor<4000xi32>""",
        )
        x = np.arange(4000, dtype=np.int32)
        expected = 2 * x
        expected[1::2] = 2 * x[:2000]
        check(text, [x], [expected])

    def test_a_negative_pad_crops(self):
        text = main(
            "%x: tensor<?xi32>, %low: index",
            "tensor<?xi32>",
            """
          %nine = arith.constant 9 : i32
          %result = tensor.pad %x low[%low] high[1] { ^bb0(%i: index): tensor.yield %nine : i32 }
              : tensor<?xi32> to tensor<?xi32>""",
        )
        check(text, [ROW, np.array(-6)], [np.int32([6, 7, 9])])
        self.refuses(text, [ROW, np.array(-10)], ROW, "must not be negative, but is -1")

    def test_softmax_of_a_long_row_of_f16(self):
        tensor = "tensor<1x?xf16>"
        op = f"%result = linalg.softmax dimension(1) ins(%x : {tensor}) outs(%x : {tensor}) -> {tensor}"
        x = np.full((1, 4096), 60000, np.float16)
        check(main(f"%x: {tensor}", tensor, op), [x], [np.full_like(x, 1 / 4096)])

    def test_pack_and_unpack_with_dynamic_tiles(self):
        tiles = "outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [%tile] into"
        plain, packed = "tensor<2x4xi32>", "tensor<?x2x?xi32>"
        parameters = f"%x: {plain}, %y: {packed}, %tile: index"
        x, y = ROW.reshape(2, 4), np.int32([[[0, 1, 2], [4, 5, 6]], [[3, 9, 9], [7, 9, 9]]])
        pack = main(
            parameters,
            packed,
            f"""%nine = arith.constant 9 : i32
          %result = linalg.pack %x padding_value(%nine : i32) {tiles} %y : {plain} -> {packed}""",
        )
        check(pack, [x, y * 0, np.array(3)], [y])
        self.refuses(pack, [x, y, np.array(4)], y, "dimension 0 of the tiles must be 1, but is 2")
        unpack = main(
            parameters, plain, f"%result = linalg.unpack %y {tiles} %x : {packed} -> {plain}"
        )
        check(unpack, [x * 0, y, np.array(3)], [x])

    def test_gather_and_scatter(self):
        text = main(
            "%x: tensor<4x2xi32>, %from: tensor<2x1xi32>, %to: tensor<2x1xi32>",
            "tensor<4x2xi32>",
            """
          %0 = tensor.gather %x[%from] gather_dims([0]) : (tensor<4x2xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
          %result = tensor.scatter %0 into %x[%to] scatter_dims([0]) unique
              : (tensor<2x2xi32>, tensor<4x2xi32>, tensor<2x1xi32>) -> tensor<4x2xi32>""",
        )
        x, good, bad = ROW.reshape(4, 2), np.int32([[3], [0]]), np.int32([[4], [0]])
        check(text, [x, good, np.int32([[0], [2]])], [np.int32([[6, 7], [2, 3], [0, 1], [6, 7]])])
        self.refuses(text, [x, bad, good], x, "'tensor.gather' .* size 4, but is 4")
        self.refuses(text, [x, good, bad], x, "'tensor.scatter' .* size 4, but is 4")

    def test_a_gather_that_sets_a_shape_is_checked_first(self):
        text = main(
            "%x: tensor<8xindex>, %at: tensor<1xindex>",
            "tensor<?xindex>",
            """
          %0 = tensor.gather %x[%at] gather_dims([0]) : (tensor<8xindex>, tensor<1xindex>) -> tensor<1xindex>
          %size = tensor.extract %0[%c0] : tensor<1xindex>
          %result = tensor.splat %c1[%size] : tensor<?xindex>""",
        )
        check(text, [np.arange(8), np.int64([2])], [np.int64([1, 1])])
        self.refuses(text, [np.arange(8), np.int64([2**40])], ROW, "'tensor.gather' .* size 8")

    def test_resources(self):
        for element, expected in (
            ("i1", np.bool_([1, 0])),
            ("ui8", np.uint8([200, 1])),
            ("f16", np.float16([1.5, -2])),
            ("index", np.int64([-1, 2])),
            ("complex<f32>", np.complex64([1j, 2])),
        ):
            tensor = f"tensor<2x{element}>"
            text = main("", tensor, f"%result = arith.constant dense_resource<data> : {tensor}")
            blob = f'"0x08000000{expected.tobytes().hex()}"'
            check(
                f"{text} {{-# dialect_resources: {{builtin: {{data: {blob}}}}} #-}}", [], [expected]
            )

    def test_pinned_shapes_with_no_tensor_op(self):
        text = main(
            "%x: tensor<?xi32>", "tensor<?xi32>", "%result = arith.addi %x, %x : tensor<?xi32>"
        )
        self.assertEqual(
            Library(text, "--arg-shapes=8").run([ROW], [ROW])[0].tolist(), list(2 * ROW)
        )


class Numerics(Case):
    def tensorflow(self, op, x, expected, attributes="", constant=""):
        """An op on `x` and itself or a constant, as TensorFlow exports it."""
        source, result = (
            f"tensor<{''.join(f'{n}x' for n in a.shape)}{TYPE_NAMES[a.dtype]}>"
            for a in (x, expected)
        )
        other = "%y" if constant else "%x"
        text = f'%y = "tf.Const"() {{value = {constant}}} : () -> tensor<i32>\n' if constant else ""
        text += f'%result = "tf.{op}"(%x, {other}) {{{attributes}}}'
        text += f" : ({source}, {'tensor<i32>' if constant else source}) -> {result}"
        text = f"func.func @main(%x: {source}) -> {result} {{ {text} return %result : {result} }}"
        check(text, [x], [expected])

    def test_long_sums_keep_their_small_terms(self):
        x = np.ones((1, 1001), np.float32)
        x[0, 0] = 2**13
        self.tensorflow("MatMul", x, np.float32([[2**26 + 1000]]), "transpose_b = true")
        z = (x * x * (1 + 1j)).astype(np.complex64)
        total = np.complex64([(2**26 + 1000) * (1 + 1j)])
        self.tensorflow("Sum", z, total, constant="dense<1> : tensor<i32>")

    def test_complex_sums_are_not_folded_away(self):
        text = main(
            "%a: complex<f32>, %b: complex<f32>",
            "complex<f32>",
            """
          %0 = complex.add %a, %b : complex<f32>
          %result = complex.sub %0, %b : complex<f32>""",
        )
        a, b, zero = (np.array(z, np.complex64) for z in (1 + 1j, 1e20 + 1e20j, 0))
        check(text, [a, b], [zero])


class Recursion(Case):
    TEXT = """func.func @main(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %done = arith.cmpi eq, %n, %c0 : index
      %result = scf.if %done -> index { scf.yield %n : index } else {
        %c1 = arith.constant 1 : index
        %less = arith.subi %n, %c1 : index
        %0 = func.call @main(%less) : (index) -> index
        %1 = arith.addi %0, %c3 : index
        scf.yield %1 : index
      }
      return %result : index
    }"""

    def test_the_limit(self):
        check(self.TEXT, [np.array(10000)], [np.array(30000)])
        self.refuses(
            self.TEXT, [np.array(100_000)], np.array(0), r":8:\d+: error: .* limit of 10000"
        )

    def test_a_small_stack(self):
        library = Library(self.TEXT)
        threading.stack_size(160 << 10)
        with ThreadPoolExecutor(1) as pool, self.assertRaisesRegex(VoxError, "stack is full"):
            pool.submit(library.run, [np.array(9999)], [np.array(0)]).result()
        threading.stack_size(0)


unittest.main()
