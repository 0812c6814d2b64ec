#include "device/loan.h"

#include "device/staging.h"

#include <stdatomic.h>

/* So few that transfers never wait for a disk. */
enum { MOST_LOANS = 4 };

static atomic_int loans;

static pit_status take_in_lane(pit_loan *loan, int64_t size_bytes, pit_lane *lane) {
  PIT_TRY(pit_lane_refuse_capture(lane, "a download that the CPU waits for"));
  PIT_TRY(pit_lane_relax(lane));
  pit_staging_chunk *chunk;
  PIT_TRY(pit_staging_lease(&chunk, lane, size_bytes, false));
  loan->chunk = chunk;
  return PIT_OK;
}

static pit_status take(pit_loan *loan, int64_t size_bytes, pit_stream stream) {
  PIT_IN_LANE(loan->device, &stream, take_in_lane(loan, size_bytes, &lane));
}

static void end(const pit_loan *loan) {
  if (loan->chunk) pit_staging_return(loan->chunk);
  atomic_fetch_sub(&loans, 1);
}

pit_status pit_loan_take(pit_loan *loan, int64_t size_bytes, int device, pit_stream stream) {
  *loan = (pit_loan){.device = device};
  const pit_status status =
      atomic_fetch_add(&loans, 1) < MOST_LOANS ? take(loan, size_bytes, stream) : PIT_OK;
  if (status == PIT_OK && loan->chunk)
    loan->memory = ((pit_staging_chunk *)loan->chunk)->memory;
  else
    end(loan);
  return status;
}

static pit_status mark(const pit_loan *loan, pit_stream stream) {
  PIT_IN_LANE(loan->device, &stream, pit_staging_mark(loan->chunk, &lane));
}

pit_status pit_loan_return(const pit_loan *loan, pit_stream stream) {
  const pit_status status = mark(loan, stream);
  end(loan);
  return status;
}
