/* Without CUDA there are no streams to order. */
#include "device/hand_over.h"

pit_status pit_device_hand_over(pit_stream later, pit_stream earlier) {
  (void)later, (void)earlier;
  return PIT_OK;
}
