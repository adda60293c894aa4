"""`from_tensorflow`. Only `convert` and `tensors` import TensorFlow."""
