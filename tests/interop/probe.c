/* A Python module through which tests reach ndpitch/python.h. */
#define Py_LIMITED_API 0x03090000
#include <ndpitch/python.h>

#include <ndpitch/ndpitch.h>

/* copy(dst, src, stream), on borrowed arrays. */
static PyObject *copy(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *to, *from;
  unsigned long long number = 0;
  if (!PyArg_ParseTuple(arguments, "OO|K", &to, &from, &number)) return NULL;
  pit_stream stream = (pit_stream)(uintptr_t)number;
  pit_array dst, src;
  to = pit_borrow_python(&dst, to, stream);
  from = to ? pit_borrow_python(&src, from, stream) : NULL;
  bool copied = from && pit_python_check(pit_copy(&dst, &src, stream), PyExc_ValueError) == 0;
  Py_XDECREF(to);
  Py_XDECREF(from);
  return copied ? Py_BuildValue("") : NULL;
}

/* transpose(array, stream): the same memory with its axes reversed, and ndpitch's name of its
 * dtype. */
static PyObject *transpose(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *object, *result = NULL;
  unsigned long long number = 0;
  if (!PyArg_ParseTuple(arguments, "O|K", &object, &number)) return NULL;
  pit_stream stream = (pit_stream)(uintptr_t)number;
  pit_array owner, view;
  if (pit_from_python(&owner, object, stream) != 0) return NULL;
  pit_dims axes = owner.shape;
  for (int axis = 0; axis < axes.rank; axis++) axes.at[axis] = axes.rank - 1 - axis;
  if (pit_python_check(pit_permute(&view, &owner, axes), PyExc_ValueError) == 0)
    result = Py_BuildValue("Ns", pit_to_python(&view, &owner, stream), pit_dtype_name(view.dtype));
  if (owner.flags & PIT_OWNER) pit_free(&owner);
  return result;
}

PyMODINIT_FUNC PyInit_probe(void) {
  static PyMethodDef methods[] = {{"copy", copy, METH_VARARGS, NULL},
                                  {"transpose", transpose, METH_VARARGS, NULL},
                                  {NULL, NULL, 0, NULL}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "probe", .m_methods = methods};
  return PyModule_Create(&module);
}
