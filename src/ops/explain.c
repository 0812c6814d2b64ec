/* Says how a copy would run. It asks the planners that pit_copy asks, and touches no memory. */
#include "array/error.h"
#include "host/host.h"
#include "plan/loads.h"
#include "plan/passes.h"
#include "plan/route.h"
#include "plan/schedule.h"

#include <ndpitch/copy.h>

/* Stands for scratch or staging memory, of which only the alignment matters here. */
static _Alignas(PIT_SLOT_ALIGNMENT) char buffer[1];

static void explain_on_cpu(pit_text *text, const pit_move *move) {
  char line[PIT_TEXT_BYTES / 4];
  pit_host_explain(line, sizeof line, move);
  pit_append(text, "CPU: %s", line);
}

static void explain_on_gpu(pit_text *text, const pit_move *move, pit_link link) {
  pit_append(text, "GPU: ");
  if (!pit_wants_two_passes(move, link)) {
    pit_explain_launch(text, move, link);
    return;
  }
  pit_passes passes;
  pit_plan_passes(&passes, move, link);
  pit_append(text, "two passes through %" PRId64 " bytes of scratch", passes.scratch_bytes);
  for (int pass = 0; pass < 2; pass++) {
    pit_move leg;
    pit_link leg_link = pit_pass_move(&leg, &passes, pass, buffer);
    pit_append(text, "\nGPU: ");
    pit_explain_launch(text, &leg, leg_link);
  }
}

static void explain_direct(pit_text *text, const pit_route *route, const pit_move *move) {
  if (pit_on_cpu(route))
    explain_on_cpu(text, move);
  else
    explain_on_gpu(text, move, route->link);
}

static void explain_overlap(pit_text *text, const pit_route *route, const pit_move *move) {
  if (route->in_place) {
    pit_append(text, "GPU: the arrays overlap, and one pass moves them in place");
    return;
  }
  pit_schedule schedule;
  pit_schedule_overlap(&schedule, move, route);
  pit_append(text,
             "held back: the arrays may overlap, so %d pieces take turns, with %" PRId64
             " bytes of scratch\n",
             schedule.piece_count, schedule.scratch_bytes);
  pit_move leg;
  pit_turn_move(&leg, &schedule, 0, buffer);
  explain_direct(text, route, &leg);
}

static void explain_staging(pit_text *text, const pit_route *route, const pit_move *move) {
  pit_side host = pit_host_side(route);
  pit_load_cursor cursor;
  pit_begin_loads(&cursor, move, 1, host, pit_get_threads());
  pit_append(text, "staged through pinned memory, up to %" PRId64 " bytes at a time\n",
             cursor.load_bytes);
  pit_move leg;
  pit_load_cursor again = cursor;
  pit_next_load(&leg, &again, buffer, host);
  explain_on_cpu(text, &leg);
  pit_append(text, "\n");
  pit_next_load(&leg, &cursor, buffer, pit_other_side(host));
  explain_on_gpu(text, &leg, route->link);
}

static pit_status explain(char *out, size_t size_bytes, const pit_array *dst,
                          const pit_array *src) {
  pit_move move;
  pit_group group;
  PIT_TRY(pit_group_of(&group, &move, dst, src));
  const pit_route *route = &group.route;
  pit_text text = {""};
  if (route->carrier == PIT_BY_CPU_IN_TURN) pit_append(&text, "after waiting for the stream\n");
  if (route->carrier == PIT_BY_PEERS)
    pit_append(&text, "between two GPUs: staged through pinned memory, or with peer access\n");
  if (route->to_constant)
    pit_append(&text, "into a symbol, which only CUDA's copies write: through scratch memory "
                      "unless it is one run\n");
  if (group.count == 0)
    pit_append(&text, "nothing to copy");
  else if (route->overlaps)
    explain_overlap(&text, route, &move);
  else if (pit_is_pageable_transfer(route) &&
           pit_is_left_to_cuda(&move, pit_host_side(route), pit_get_threads()))
    pit_append(&text, "GPU: strategy flat, by CUDA's own copy");
  else if (pit_is_pageable_transfer(route))
    explain_staging(&text, route, &move);
  else
    explain_direct(&text, route, &move);
  return pit_deliver(out, size_bytes, &text);
}

pit_status pit_explain_copy(char *text, size_t size_bytes, const pit_array *dst,
                            const pit_array *src) {
  return pit_named(__func__, explain(text, size_bytes, dst, src));
}
