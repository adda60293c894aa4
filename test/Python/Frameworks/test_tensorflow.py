"""vox.from_tensorflow: what it takes, and where the result runs."""

import pickle
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
import vox
from keras import layers

random = np.random.default_rng(0)
SCANS = random.normal(size=(3, 6, 8, 8, 2)).astype("float32")
TOOLS = Path(sys.executable).parent


def close(got, expected):
    np.testing.assert_allclose(got, expected, 1e-4, 1e-5)


@pytest.fixture(scope="module")
def model():
    keras.utils.set_random_seed(0)
    stack = [
        *(keras.Input(SCANS.shape[1:]), layers.Conv3D(8, 3, padding="same")),
        *(layers.BatchNormalization(), layers.ReLU(), layers.Dropout(0.5), layers.MaxPool3D(2)),
        *(layers.UpSampling3D(2), layers.AveragePooling3D(3), layers.Flatten(), layers.Dense(1)),
    ]
    return keras.Sequential(stack)


def test_a_keras_model_takes_any_batch(model):
    f = vox.from_tensorflow(model)
    for batch in (3, 1, 0):
        result = f(SCANS[:batch])
        assert isinstance(result, np.ndarray)
        close(result, model(SCANS)[:batch])


def test_files(model, tmp_path):
    model.save(tmp_path / "model.keras")
    model.export(tmp_path / "folder", verbose=False)
    for path in (tmp_path / "model.keras", str(tmp_path / "folder")):
        close(vox.from_tensorflow(path)(SCANS), model(SCANS))
        with pytest.raises(ValueError, match="use vox.from_tensorflow"):
            vox.load(path)
        for command in (["vox-run"], ["vox-opt"], ["vox-compile", "-o", tmp_path / "a.so"]):
            run = subprocess.run(
                [TOOLS / command[0], path, *command[1:]], capture_output=True, check=False
            )
            assert run.returncode == 1
            assert b"vox.from_tensorflow(path)" in run.stderr
    with pytest.raises(ValueError, match="has no saved_model.pb"):
        vox.from_tensorflow(tmp_path)
    with pytest.raises(FileNotFoundError):
        vox.from_tensorflow(tmp_path / "missing.keras")


class Table(tf.Module):
    def __init__(self):
        self.rows = tf.Variable(random.normal(size=(5, 3)).astype("float32"))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.float32)])
    def look_up(self, which, scale):
        return {"rows": tf.gather(self.rows, which) * scale, "count": tf.size(which)}


def test_a_saved_signature_takes_names_and_gives_a_dict(tmp_path):
    table = Table()
    tf.saved_model.save(table, tmp_path, signatures=table.look_up)
    for source in (table.look_up, tmp_path, tf.saved_model.load(tmp_path)):
        result = vox.from_tensorflow(source)(which=[4, 0], scale=2.0)
        assert result["count"] == 2
        close(result["rows"], table.rows.numpy()[[4, 0]] * 2)


def test_the_export_of_a_saved_model_has_its_weights(model, tmp_path):
    model.export(tmp_path, verbose=False)
    text = tf.mlir.experimental.convert_saved_model(str(tmp_path), "serve")
    text = tf.mlir.experimental.run_pass_pipeline(text, "tf-standard-pipeline")
    close(vox.load(text)(SCANS), model(SCANS))


def test_variables_in_branches_and_loops(tmp_path):
    module = tf.Module()
    module.step, module.limit = tf.Variable([1.5, 2.0]), tf.Variable(np.uint8(9))

    @tf.function(input_signature=[tf.TensorSpec([None, 2])])
    def grow(x):
        while tf.reduce_sum(x) < tf.cast(module.limit, tf.float32):
            x = x * module.step if x[0, 0] > 1 else x + tf.gather(module.step, 0)
        return x

    module.grow, x = grow, np.float32([[0.5, 1]])
    tf.saved_model.save(module, tmp_path)
    text = tf.mlir.experimental.convert_saved_model(str(tmp_path), "grow")
    text = tf.mlir.experimental.run_pass_pipeline(text, "tf-standard-pipeline")
    for f in (vox.load(text), vox.from_tensorflow(grow)):
        close(f(x), grow(x))


def test_several_inputs_and_outputs():
    a, b = keras.Input((4,), name="a"), keras.Input((4,), name="b", dtype="int32")
    mixed = layers.Embedding(9, 2)(b)[..., 0] * layers.Dense(4)(a)
    x, which = SCANS[0, 0, :2, :4, 0], np.int32([[1, 8, 0, 2], [3, 3, 3, 3]])
    for inputs, values in (([a, b], [x, which]), ({"b": b, "a": a}, {"a": x, "b": which})):
        model = keras.Model(inputs, {"z": mixed, "y": mixed + 1})
        result, expected = vox.from_tensorflow(model)(values), model(values)
        close([result["y"], result["z"]], [expected["y"], expected["z"]])
    specs = [tf.TensorSpec([2, 4]), tf.TensorSpec([2, 4], tf.int32)]
    close(vox.from_tensorflow(keras.Model([a, b], mixed), specs)(x, which), expected["z"])
    with pytest.raises(TypeError, match=r"expected a dict of \['.', '.'\], but got one ndarray"):
        vox.from_tensorflow(model)(x)


def test_without_a_signature_each_call_is_traced():
    scale = tf.function(lambda x, times=2: (x * times, None))
    f = vox.from_tensorflow(scale)
    assert f(np.int32([1, 2]))[0].tolist() == [2, 4]
    assert f(np.ones((1, 1)), times=3) == (3, None)
    assert "tensor<2xi32>" in f.mlir(np.int32([1, 2]))
    assert vox.jit(lambda x: f(x)[0] + 1)(np.int32([1, 2])).tolist() == [3, 5]


def test_a_layer_is_traced_inside_a_graph():
    dense = layers.Dense(3)
    dense.build((None, 2))
    dataset = tf.data.Dataset.from_tensor_slices(SCANS).batch(2)
    close(np.concatenate(list(dataset.map(vox.from_tensorflow(dense)))), dense(SCANS))


def test_inside_tf_function_with_gradients(model):
    f = vox.from_tensorflow(model)

    def slope(function, x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        assert y.shape == (3, 1)
        return y, tape.gradient(y, x)

    for run in (slope, tf.function(slope)):
        for got, expected in zip(run(f, tf.constant(SCANS)), slope(model, tf.constant(SCANS))):
            assert tf.is_tensor(got)
            close(got, expected)
    close(vox.grad(lambda x: f(x).sum())(SCANS), slope(model, tf.constant(SCANS))[1])


def test_inside_tf_data():
    @tf.function(input_signature=[tf.TensorSpec([], tf.string)])
    def load(record):
        voxels = tf.cast(tf.io.decode_raw(record, tf.int16), tf.float32)
        return tf.nn.avg_pool3d(tf.reshape(voxels, [1, 2, 4, 4, 1]), 2, 2, "VALID")[0]

    records = [np.arange(i, i + 32, dtype="<i2").tobytes() for i in range(5)]
    dataset = tf.data.Dataset.from_tensor_slices([*records, b"short"])
    mapped = dataset.map(vox.from_tensorflow(load), num_parallel_calls=2)
    assert mapped.element_spec.shape == (1, 2, 2, 1)
    close(list(mapped.take(5)), [load(record) for record in records])
    with pytest.raises(tf.errors.InvalidArgumentError, match="test_tensorflow.py.*has 5|is 5"):
        list(mapped)


def test_a_pickle_runs_without_tensorflow(model, tmp_path):
    (tmp_path / "f").write_bytes(pickle.dumps((vox.from_tensorflow(model), SCANS)))
    script = (
        "import pickle, sys; f, x = pickle.load(open(sys.argv[1], 'rb'));"
        "print(*f(x).ravel()); assert 'tensorflow' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-I", "-c", script, tmp_path / "f"])
    close(np.float32(printed.split()), model(SCANS)[:, 0])


def test_bad_arguments(model):
    with pytest.raises(TypeError, match="needs a tf.function, a Keras model or a SavedModel"):
        vox.from_tensorflow(3)
    with pytest.raises(TypeError, match="input_signature must be a list of tf.TensorSpec"):
        vox.from_tensorflow(model, [(1, 2)])
    with pytest.raises(ValueError, match="must have size 6 in dimension 1"):
        vox.from_tensorflow(model)(SCANS[:, 1:])
    counter = tf.Variable(0.0)
    with pytest.raises(ValueError, match="changes no variable"):
        vox.from_tensorflow(tf.function(counter.assign_add), [tf.TensorSpec([])])
