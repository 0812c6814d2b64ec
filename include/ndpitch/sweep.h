/** @file
 *  Sweeps: a loop over all lines along an axis chosen at run time, in kernels and in plain C.
 *
 *  Make a sweep, bind its arrays, and pass the sweep and their handles to the kernel by value. */
#ifndef NDPITCH_SWEEP_H
#define NDPITCH_SWEEP_H

#include <ndpitch/index.h>
#include <ndpitch/index/bundle.h>

#ifndef __CUDACC_RTC__
PIT_BEGIN_C

/** A sweep along `axis` over the shape of `like`, whose memory order numbers the lines. It has no
 *  arrays yet. On failure `*out` is unchanged. */
PIT_API pit_status pit_sweep_along(pit_sweep *out, const pit_array *like, int axis);

/* Behind PIT_BIND_LINES. `lines` is a handle, whose first member is its slot. */
PIT_API pit_status pit_sweep_bind(void *lines, pit_dtype dtype, int alignment_bytes, int access,
                                  pit_sweep *sweep, const pit_array *array);

PIT_END_C

/** `PIT_BIND_LINES(&lines, &sweep, &array)` adds an array of the sweep's shape and sets its handle:
 *  a `pit_const_f32_lines` to read it, or a `pit_f32_lines` to update it in place. It gives a
 *  `pit_status`. An array that is written may not overlap another of the sweep. */
#define PIT_BIND_LINES(lines, sweep, array)                                                        \
  PIT_BIND_LINES_AS(lines,                                                                         \
                    PIT_LINES_READ | PIT_IS_MUTABLE((lines)->line->data) * PIT_LINES_WRITTEN,      \
                    sweep, array)

/** The same for a result, which is not fetched. Write every element of each line, and read only
 *  those that you wrote. These lines have no halo. Where `pit_alloc` chose the pitch, the padding
 *  after whole rows may be set to zero again. */
#define PIT_BIND_OUTPUT_LINES(lines, sweep, array)                                                 \
  ((void)sizeof(char[PIT_IS_MUTABLE((lines)->line->data) ? 1 : -1]),                               \
   PIT_BIND_LINES_AS(lines, PIT_LINES_WRITTEN, sweep, array))

#define PIT_BIND_LINES_AS(lines, access, sweep, array)                                             \
  pit_sweep_bind(lines, PIT_DTYPE_OF_VIEW(*(lines)->line),                                         \
                 (int)sizeof((lines)->line->traits->alignment), access, sweep, array)
#endif

/** Grid, block and shared memory, once all arrays are bound:
 *  `kernel<<<PIT_SWEEP_LAUNCH(sweep), stream>>>`. Any other launch is right, but slower. */
#define PIT_SWEEP_LAUNCH(sweep) (sweep).blocks, (sweep).block_threads, (sweep).shared_bytes

/** The line of one array, such as a `pit_f32_line`: a view of rank 1, valid inside the loop. */
#ifdef __cplusplus
#define PIT_LINE(lines, line) pit_line_view(lines, line)
#else
#define PIT_LINE(lines, of_line)                                                                   \
  ((__typeof__(*(lines).line)){pit_line_data(of_line, (lines).slot),                               \
                               pit_line_layout(of_line, (lines).slot, sizeof *(lines).line->data), \
                               0})
#endif

/** The number of elements in a line, without its halo. */
PIT_INDEX_FUNCTION pit_i32 pit_line_length(pit_line line) { return line.sweep->length; }

/** The line's index on one of the array's axes; 0 on the axis that it runs along. */
PIT_INDEX_FUNCTION pit_i32 pit_line_index(pit_line line, int axis) {
  pit_u32 slower = pit_quotient32(line.number, line.sweep->faster_lines[axis]);
  return (pit_i32)pit_split32(&slower, line.sweep->indices[axis]);
}

/** Any `index`, wrapped into [0, extent). Within one period of that range it takes no division. */
PIT_INDEX_FUNCTION pit_i32 pit_periodic(pit_i32 index, pit_i32 extent) {
  index += index < 0 ? extent : index >= extent ? -extent : 0;
  if (__builtin_expect((pit_u32)index < (pit_u32)extent, 1)) return index;
  index %= extent;
  return index < 0 ? index + extent : index;
}

/** The periodic successor of an `index` in [0, extent), for walking round a line. */
PIT_INDEX_FUNCTION pit_i32 pit_periodic_next(pit_i32 index, pit_i32 extent) {
  return index + 1 == extent ? 0 : index + 1;
}

PIT_INDEX_FUNCTION pit_strided1 pit_line_layout(pit_line line, pit_i32 slot, size_t element_bytes) {
  const pit_sweep_array *array = &line.sweep->arrays[slot];
  pit_strided1 layout = {{line.sweep->length},
                         {array->halo},
                         {line.is_staged ? (pit_i64)element_bytes : array->step_bytes}};
  return layout;
}

#ifdef __cplusplus
template <typename Lines> PIT_INDEX_FUNCTION auto pit_line_view(Lines lines, pit_line line) {
  using view = PIT_TYPE_OF(*lines.line);
  return view{static_cast<decltype(view::data)>(pit_line_data(line, lines.slot)),
              pit_line_layout(line, lines.slot, sizeof *lines.line->data), nullptr};
}
#endif

#ifdef __CUDA_ARCH__
/* A thread's way through its block's bundles. If the launch does not suit staging, the lines are
 * left where they are. */
class pit_sweep_walk {
public:
  __device__ pit_sweep_walk(const pit_sweep &whole, const char *in_file, int at_line)
      : sweep(whole), file(in_file), source_line(at_line) {
    const pit_loop_thread self = pit_this_thread(false);
    pit_u32 shared_bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
    /* Shared memory of any other size is the kernel's own. */
    staged = sweep.shared_bytes > 0 && shared_bytes == sweep.shared_bytes &&
             self.lanes == PIT_SWEEP_THREADS;
    lane = self.lane;
    bundle_lines = staged ? sweep.bundle_lines : self.lanes;
    first_line = self.block * bundle_lines;
    step_lines = self.blocks * bundle_lines;
  }

  /* A thread that left early would lose its block's results. */
  __device__ ~pit_sweep_walk() {
    if (in_bundle)
      PIT_STOP("%s:%d: return or goto left PIT_FOR_LINES in a kernel; use continue\n", file,
               source_line);
  }

  __device__ __forceinline__ bool enter_bundle() {
    in_bundle = first_line < sweep.lines;
    if (!in_bundle || !staged) return in_bundle;
    part().locate();
    __syncthreads();
    part().move<true>();
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
    return true;
  }

  __device__ __forceinline__ void leave_bundle() {
    if (staged) {
      __syncthreads();
      part().move<false>();
      __syncthreads();
    }
    first_line += step_lines;
  }

  __device__ bool has_line(bool is_staged) const {
    return is_staged == staged && part().has_line();
  }

  __device__ pit_line line(bool is_staged) const { return part().line(is_staged); }

private:
  __device__ pit_bundle_lane part() const {
    extern __shared__ __align__(16) char pit_sweep_memory[];
    return {&sweep, pit_sweep_memory, (pit_u32)first_line, bundle_lines, lane};
  }

  const pit_sweep &sweep;
  const char *file;
  int source_line;
  pit_u64 first_line, step_lines;
  pit_u32 bundle_lines, lane;
  bool staged, in_bundle = false;
};

template <bool is_nested> struct pit_outermost_loop {
  static_assert(!is_nested, "PIT_FOR_LINES cannot stand inside another loop of ndpitch's");
};

/* The body is compiled twice, so that staged lines get shared addresses and a constant stride. */
/* clang-format off */
#define PIT_FOR_LINES(sweep, name)                                                                 \
  PIT_WITH(pit_checked_##name, (void)sizeof(pit_outermost_loop<pit_inside_loop != 0>))             \
  PIT_WATCH_NESTING(name)                                                                          \
  for (pit_sweep_walk pit_walk_##name(sweep, __FILE__, __LINE__); pit_walk_##name.enter_bundle();  \
       pit_walk_##name.leave_bundle())                                                             \
  _Pragma("unroll") for (int pit_staged_##name = 0; pit_staged_##name < 2; pit_staged_##name++)    \
  for (bool pit_has_##name = pit_walk_##name.has_line(pit_staged_##name); pit_has_##name;          \
       pit_has_##name = false)                                                                     \
  PIT_WITH(pit_once_##name,                                                                        \
           PIT_MAYBE_UNUSED const pit_line name = pit_walk_##name.line(pit_staged_##name))         \
  PIT_WITH(pit_alone_##name, PIT_MAYBE_UNUSED const int pit_inside_loop = 1)
/* clang-format on */
#else
/** Runs the next statement once for each line, as the `pit_line` called `name`. `continue` and
 *  `break` both end the current line. `sweep` is a variable. */
#define PIT_FOR_LINES(sweep, name)                                                                 \
  for (pit_line pit_at_##name = {&(sweep), 0, 0, false, NULL};                                     \
       pit_at_##name.number < (sweep).lines; pit_at_##name.number++)                               \
  PIT_WITH(pit_once_##name, PIT_MAYBE_UNUSED const pit_line name = pit_at_##name)
#endif

#endif
