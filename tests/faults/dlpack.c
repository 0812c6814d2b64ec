/* Tours of DLPack. */
#include "tour.h"

#include <ndpitch/dlpack.h>

/* The memory passes from owner to owner, and the last one's release must reach the first. */
TOUR(tensors, ORDINARY) {
  pit_array first = iota(at->space, PIT_I32, PIT_DIMS(3, 5), NULL);
  pit_array second = {0}, last = {0}, view = {0};
  DLManagedTensorVersioned *tensor = NULL;
  DLManagedTensor *legacy = NULL;
  MAKE(first, pit_to_dlpack(&tensor, &first, &first));
  MAKE(view, pit_wrap_dltensor(&view, &tensor->dl_tensor));
  MAKE(second, pit_from_dlpack(&second, tensor));
  MAKE(second, pit_to_dlpack_legacy(&legacy, &second, &second));
  MAKE(last, pit_from_dlpack_legacy(&last, legacy));
  ASSERT(view.data == last.data && value_at(&last, PIT_DIMS(2, 4)) == 14);
  RELEASE(pit_free(&last));
}

TOUR(handing_over, NEEDS_GPU) {
  sample here = new_sample(PIT_DEVICE, PIT_U8, PIT_DIMS(9), NULL);
  pit_stream producer = new_stream();
  memset(here.memory.expected, 7, 9);
  WRITE(&here.array, pit_fill(&here.array, PIT_U8, &(uint8_t){7}, producer));
  CALL(pit_hand_over(at->stream, producer));
  ASSERT_CUDA(cudaStreamSynchronize(at->stream));
  ASSERT_AS_EXPECTED(&here.memory);
  end_stream(producer);
  release_sample(&here);
}
