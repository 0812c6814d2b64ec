/** @file
 *  Arrays of NumPy, PyTorch, CuPy and JAX in an extension module, through `__dlpack__`.
 *
 *  Header-only, on Python's limited API from 3.9 on. Include it first, as you would `Python.h`.
 *  Calls need the GIL, and report failure as Python's own do, with an exception set. */
#ifndef NDPITCH_PYTHON_H
#define NDPITCH_PYTHON_H

#include <Python.h>
#include <ndpitch/copy.h>
#include <ndpitch/dlpack.h>
#include <ndpitch/memory.h>
#include <stdbool.h>

#define PIT_CAPSULE "dltensor_versioned"
#define PIT_LEGACY_CAPSULE "dltensor"

/** 0 for `PIT_OK`. Otherwise -1, with `pit_last_error` raised as an exception of `type`. */
static inline int pit_python_check(pit_status status, PyObject *type) {
  if (status == PIT_OK) return 0;
  PyErr_SetString(type, pit_last_error());
  return -1;
}

/* The protocol has no stream 0: 1 is the legacy default stream, and 2 the per-thread one. */
static inline pit_stream pit_python_stream(pit_stream stream) {
#ifdef PIT_PER_THREAD
  return stream ? stream : (pit_stream)2;
#else
  return stream ? stream : (pit_stream)1;
#endif
}

/* The argument `stream` for an object's `__dlpack__`, which must be None for the CPU's memory. */
static inline PyObject *pit_python_stream_argument(PyObject *object, pit_stream stream) {
  int type, number;
  PyObject *device = PyObject_CallMethod(object, "__dlpack_device__", NULL);
  int parsed = device && PyArg_Parse(device, "(ii)", &type, &number);
  Py_XDECREF(device);
  if (!parsed) return NULL;
  if (type != kDLCUDA && type != kDLCUDAManaged) Py_RETURN_NONE;
  return PyLong_FromVoidPtr(pit_python_stream(stream));
}

/* As the protocol prescribes, a producer that rejects `max_version` is asked again without. */
static inline PyObject *pit_python_request(PyObject *object, pit_stream stream) {
  PyObject *keywords =
      Py_BuildValue("{sNs(ii)}", "stream", pit_python_stream_argument(object, stream),
                    "max_version", DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION);
  PyObject *method = keywords ? PyObject_GetAttrString(object, "__dlpack__") : NULL;
  PyObject *nothing = method ? PyTuple_New(0) : NULL;
  PyObject *capsule = nothing ? PyObject_Call(method, nothing, keywords) : NULL;
  if (nothing && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
    PyErr_Clear();
    if (PyDict_DelItemString(keywords, "max_version") == 0)
      capsule = PyObject_Call(method, nothing, keywords);
  }
  Py_XDECREF(nothing);
  Py_XDECREF(method);
  Py_XDECREF(keywords);
  return capsule;
}

/* Without `take`, the capsule keeps its tensor. */
static inline int pit_python_open(pit_array *out, PyObject *capsule, bool take) {
  bool legacy = !PyCapsule_IsValid(capsule, PIT_CAPSULE);
  void *pointer = PyCapsule_GetPointer(capsule, legacy ? PIT_LEGACY_CAPSULE : PIT_CAPSULE);
  if (!pointer) return -1;
  DLManagedTensor *old = (DLManagedTensor *)pointer;
  DLManagedTensorVersioned *tensor = (DLManagedTensorVersioned *)pointer;
  pit_status status;
  /* pit_from_dlpack refuses another major version, of which nothing more may be read. */
  if (take || (!legacy && tensor->version.major != DLPACK_MAJOR_VERSION)) {
    status = legacy ? pit_from_dlpack_legacy(out, old) : pit_from_dlpack(out, tensor);
    if (status == PIT_OK)
      PyCapsule_SetName(capsule, legacy ? "used_" PIT_LEGACY_CAPSULE : "used_" PIT_CAPSULE);
  } else {
    status = pit_wrap_dltensor(out, legacy ? &old->dl_tensor : &tensor->dl_tensor);
  }
  /* A write to the producer's copy would never reach the object. */
  if (status == PIT_OK && !legacy &&
      tensor->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED))
    out->flags |= PIT_READ_ONLY;
  return pit_python_check(status, PyExc_BufferError);
}

/** `*out` shares the memory of `object`, is ready for work on `stream`, and keeps the memory alive
 *  until `pit_free`. Gives 0, or -1 on failure. */
static inline int pit_from_python(pit_array *out, PyObject *object, pit_stream stream) {
  PyObject *capsule = pit_python_request(object, stream);
  int result = capsule ? pit_python_open(out, capsule, true) : -1;
  Py_XDECREF(capsule);
  return result;
}

/** The same without an owner, and so without the wait in `pit_free`. Gives a new reference that
 *  keeps the memory alive, or NULL on failure. */
static inline PyObject *pit_borrow_python(pit_array *out, PyObject *object, pit_stream stream) {
  PyObject *capsule = pit_python_request(object, stream);
  if (capsule && pit_python_open(out, capsule, false) != 0) Py_CLEAR(capsule);
  return capsule;
}

/* An exported array is a source: a capsule of its tensor, with the producer's stream as context.
 * Each consumer gets a loan, which is a tensor of its own that holds a reference to the source. */
typedef union {
  DLManagedTensorVersioned versioned;
  DLManagedTensor legacy;
} pit_python_loan;

static inline void pit_python_end_loan(void *loan, void *source) {
  free(loan);
  if (!Py_IsInitialized()) return; /* The process is ending. */
  PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF((PyObject *)source);
  PyGILState_Release(state);
}

static inline void pit_python_end_versioned(DLManagedTensorVersioned *tensor) {
  pit_python_end_loan(tensor, tensor->manager_ctx);
}

static inline void pit_python_end_legacy(DLManagedTensor *tensor) {
  pit_python_end_loan(tensor, tensor->manager_ctx);
}

static inline DLManagedTensorVersioned *pit_python_tensor(PyObject *capsule) {
  return (DLManagedTensorVersioned *)PyCapsule_GetPointer(capsule, PIT_CAPSULE);
}

/* A consumer that takes the tensor renames the capsule. */
static inline void pit_python_drop_capsule(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, PIT_CAPSULE))
    pit_python_tensor(capsule)->deleter(pit_python_tensor(capsule));
  else if (PyCapsule_IsValid(capsule, PIT_LEGACY_CAPSULE))
    pit_python_end_legacy((DLManagedTensor *)PyCapsule_GetPointer(capsule, PIT_LEGACY_CAPSULE));
}

static inline PyObject *pit_python_lend(PyObject *source, bool legacy) {
  pit_python_loan *loan = (pit_python_loan *)malloc(sizeof *loan);
  if (!loan) return PyErr_NoMemory();
  if (legacy) {
    loan->legacy.dl_tensor = pit_python_tensor(source)->dl_tensor;
    loan->legacy.manager_ctx = source;
    loan->legacy.deleter = pit_python_end_legacy;
  } else {
    loan->versioned = *pit_python_tensor(source);
    loan->versioned.manager_ctx = source;
    loan->versioned.deleter = pit_python_end_versioned;
  }
  Py_INCREF(source);
  PyObject *capsule =
      PyCapsule_New(loan, legacy ? PIT_LEGACY_CAPSULE : PIT_CAPSULE, pit_python_drop_capsule);
  if (!capsule) pit_python_end_loan(loan, source);
  return capsule;
}

/* Stream -1 asks for no order. With None, memory that the CPU can read is waited for. */
static inline int pit_python_make_ready(PyObject *source, PyObject *consumer) {
  DLDeviceType type = pit_python_tensor(source)->dl_tensor.device.device_type;
  pit_stream producer = (pit_stream)PyCapsule_GetContext(source);
  long long number = consumer == Py_None ? 1 : PyLong_AsLongLong(consumer);
  if (number == -1 || type == kDLCPU) return PyErr_Occurred() ? -1 : 0;
  if (number < 0) {
    PyErr_Format(PyExc_ValueError, "expected a stream, None or -1, found %lld", number);
    return -1;
  }
  pit_status status = consumer == Py_None && type != kDLCUDA
                          ? pit_sync(producer)
                          : pit_hand_over((pit_stream)(intptr_t)(number ? number : 1), producer);
  return pit_python_check(status, PyExc_BufferError);
}

static inline PyObject *pit_python_dlpack(PyObject *source, PyObject *arguments,
                                          PyObject *keywords) {
  static const char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
  const DLManagedTensorVersioned *tensor = pit_python_tensor(source);
  const DLDevice here = tensor->dl_tensor.device;
  PyObject *stream = Py_None, *version = Py_None, *device = Py_None;
  int major = 0, minor = 0, type = here.device_type, number = here.device_id, copy = 0;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|$OOOp:__dlpack__", (char **)names,
                                   &stream, &version, &device, &copy) ||
      (version != Py_None && !PyArg_Parse(version, "(ii)", &major, &minor)) ||
      (device != Py_None && !PyArg_Parse(device, "(ii)", &type, &number)))
    return NULL;
  if (copy || type != (int)here.device_type || number != here.device_id)
    return PyErr_Format(PyExc_BufferError, "the array is shared only in place, on device (%d, %d)",
                        (int)here.device_type, here.device_id);
  if (major < 1 && tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY)
    return PyErr_Format(PyExc_BufferError, "the array is read-only, which DLPack 0.x cannot say");
  return pit_python_make_ready(source, stream) == 0 ? pit_python_lend(source, major < 1) : NULL;
}

static inline PyObject *pit_python_dlpack_device(PyObject *source, PyObject *unused) {
  (void)unused;
  const DLDevice device = pit_python_tensor(source)->dl_tensor.device;
  return Py_BuildValue("(ii)", (int)device.device_type, device.device_id);
}

/* An object with the protocol's two methods. A namespace spares each module a type of its own. */
static inline PyObject *pit_python_producer(PyObject *source) {
  static PyMethodDef methods[] = {
      {"__dlpack__", (PyCFunction)(void (*)(void))pit_python_dlpack, METH_VARARGS | METH_KEYWORDS,
       NULL},
      {"__dlpack_device__", pit_python_dlpack_device, METH_NOARGS, NULL}};
  PyObject *types = PyImport_ImportModule("types");
  PyObject *producer = types ? PyObject_CallMethod(types, "SimpleNamespace", NULL) : NULL;
  Py_XDECREF(types);
  for (int i = 0; producer && i < 2; i++) {
    PyObject *method = PyCFunction_NewEx(&methods[i], source, NULL);
    if (!method || PyObject_SetAttrString(producer, methods[i].ml_name, method) != 0)
      Py_CLEAR(producer);
    Py_XDECREF(method);
  }
  return producer;
}

/** An object that any number of `from_dlpack` calls can take, or NULL on failure. Each waits for
 *  `stream`, which must still exist then. `owner` is as in `pit_to_dlpack`; the memory is freed
 * once the object and all arrays made from it are gone, or at once if Python runs out of memory. */
static inline PyObject *pit_to_python(const pit_array *array, pit_array *owner, pit_stream stream) {
  DLManagedTensorVersioned *tensor;
  if (pit_python_check(pit_to_dlpack(&tensor, array, owner), PyExc_BufferError) != 0) return NULL;
  PyObject *source = PyCapsule_New(tensor, PIT_CAPSULE, pit_python_drop_capsule);
  if (!source) {
    tensor->deleter(tensor);
    return NULL;
  }
  PyCapsule_SetContext(source, pit_python_stream(stream));
  PyObject *producer = pit_python_producer(source);
  Py_DECREF(source);
  return producer;
}

#endif
