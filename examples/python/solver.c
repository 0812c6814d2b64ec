/* A Python module that runs the heat solver on an array of any framework, wherever it lives.
 * nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone. */
#define Py_LIMITED_API 0x03090000
#include <ndpitch/python.h>

#include "../heat.h"

#include <ndpitch/ndpitch.h>

static int check(pit_status status) { return pit_python_check(status, PyExc_ValueError); }

static int step(const pit_array *next, const pit_array *now, pit_stream stream) {
  pit_f32_3d out;
  pit_const_f32_3d in;
  pit_loop3 vectors;
  if (check(PIT_BIND(&out, next)) || check(PIT_BIND(&in, now)) ||
      check(pit_loop3_over_vectors(&vectors, next)))
    return -1;
  if (next->space == PIT_HOST) {
    diffuse(vectors, out, in);
    return 0;
  }
#ifdef __CUDACC__
  diffuse_kernel<<<PIT_GRID(vectors), PIT_BLOCK(vectors), 0, stream>>>(vectors, out, in);
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return 0;
  PyErr_SetString(PyExc_RuntimeError, cudaGetErrorString(error));
#else
  (void)stream;
  PyErr_SetString(PyExc_RuntimeError, "this module was built without CUDA");
#endif
  return -1;
}

/* The field may have any strides and real dtype: the copy converts it and adds the halo. */
static PyObject *solve(pit_array u[2], const pit_array *field, int steps, pit_stream stream) {
  static pit_alloc_options options;
  options.halo = PIT_DIMS(1, 1, 0);
  for (int i = 0; i < 2; i++)
    if (check(pit_alloc(&u[i], field->space, PIT_F32, field->shape, &options))) return NULL;
  if (check(pit_copy(&u[0], field, stream))) return NULL;
  for (int done = 0; done < steps; done++)
    if (step(&u[1 - done % 2], &u[done % 2], stream)) return NULL;
  pit_array *result = &u[steps % 2];
  return pit_to_python(result, result, stream);
}

static PyObject *heat(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *object;
  int steps;
  unsigned long long stream_number = 0;
  if (!PyArg_ParseTuple(arguments, "Oi|K:heat", &object, &steps, &stream_number)) return NULL;
  if (steps < 0) return PyErr_Format(PyExc_ValueError, "expected 0 or more steps, found %d", steps);
  pit_stream stream = (pit_stream)(uintptr_t)stream_number;
  pit_array field, u[2];
  memset(u, 0, sizeof u);
  if (pit_from_python(&field, object, stream)) return NULL;
  PyObject *result = solve(u, &field, steps, stream);
  for (int i = 0; i < 2; i++)
    if (u[i].flags & PIT_OWNER) pit_free(&u[i]); /* The result is Python's now. */
  pit_free(&field);
  return result;
}

PyMODINIT_FUNC PyInit_solver(void) {
  static PyMethodDef methods[] = {
      {"heat", heat, METH_VARARGS,
       "heat(field, steps[, stream]): the field after that many steps."},
      {NULL, NULL, 0, NULL}};
  static PyModuleDef module = {
      PyModuleDef_HEAD_INIT, "solver", NULL, 0, methods, NULL, NULL, NULL, NULL};
  return PyModule_Create(&module);
}
