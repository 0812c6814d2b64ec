/* Draws one plane of a layout as SVG: a square for each cell, and a line of them for each pitch.
 * Long stretches are cut short in the middle. Only numbers and the library's names are written. */
#include "command.h"

enum { CELL = 18, ROW_STEP = 22, LEFT = 190, TOP = 96, MARGIN = 20, MIN_WIDTH = 640 };

/* The most squares that stand for each kind of stretch. */
enum { MAX_ELEMENTS = 37, MAX_GHOSTS = 3, MAX_PADDING = 9, MAX_ROWS = 9 };

static const char element_colour[] = "#7fb2e5", ghost_colour[] = "#f6c667",
                  padding_colour[] = "#e3e3e3";

typedef struct {
  FILE *file;
  int64_t element_bytes, pitch_bytes, padding_bytes;
  int64_t columns, column_halo, rows, row_halo;
  int64_t origin_bytes; /* the offset of element 0 of row 0 */
} picture;

static int shown(int64_t count, int limit) { return count < limit ? (int)count : limit; }

static bool is_cut(int place, int64_t count, int limit) {
  return count > limit && place == limit / 2;
}

static void draw_box(const picture *canvas, int x, int y, int width, const char *colour) {
  fprintf(canvas->file,
          "<rect x='%d' y='%d' width='%d' height='%d' fill='%s' stroke='#555' "
          "stroke-width='0.6'/>\n",
          x, y, width, CELL, colour);
}

/* The caller writes the words, then calls end_text. */
static void begin_text(const picture *canvas, int x, int y, const char *anchor) {
  fprintf(canvas->file, "<text x='%d' y='%d' text-anchor='%s'>", x, y, anchor);
}

static void end_text(const picture *canvas) { fputs("</text>\n", canvas->file); }

static void draw_dots(const picture *canvas, int x, int y) {
  begin_text(canvas, x, y + CELL / 2 + 2, "middle");
  fputs("&#8230;", canvas->file);
  end_text(canvas);
}

/* Gives the x where the stretch ends. */
static int draw_cells(const picture *canvas, int x, int y, int64_t count, int limit,
                      const char *colour) {
  for (int place = 0; place < shown(count, limit); place++, x += CELL)
    if (is_cut(place, count, limit))
      draw_dots(canvas, x + CELL / 2, y);
    else
      draw_box(canvas, x, y, CELL, colour);
  return x;
}

static int cells_width(const picture *canvas) {
  return CELL * (shown(canvas->columns, MAX_ELEMENTS) + 2 * shown(canvas->column_halo, MAX_GHOSTS));
}

static int padding_width(const picture *canvas) {
  int64_t width =
      (canvas->padding_bytes * CELL + canvas->element_bytes - 1) / canvas->element_bytes;
  return shown(width, MAX_PADDING * CELL);
}

static void draw_row(const picture *canvas, int y, int64_t row, const char *colour) {
  begin_text(canvas, LEFT - 8, y + 13, "end");
  fprintf(canvas->file, "row %" PRId64 " at %" PRId64, row,
          canvas->origin_bytes + row * canvas->pitch_bytes);
  end_text(canvas);
  int x = draw_cells(canvas, LEFT, y, canvas->column_halo, MAX_GHOSTS, ghost_colour);
  x = draw_cells(canvas, x, y, canvas->columns, MAX_ELEMENTS, colour);
  x = draw_cells(canvas, x, y, canvas->column_halo, MAX_GHOSTS, ghost_colour);
  if (canvas->padding_bytes == 0) return;
  draw_box(canvas, x, y, padding_width(canvas), padding_colour);
  if (canvas->padding_bytes > MAX_PADDING * canvas->element_bytes)
    draw_dots(canvas, x + padding_width(canvas) / 2, y);
}

/* Gives the y where the rows end. */
static int draw_rows(const picture *canvas, int y, int64_t first, int64_t count, int limit,
                     const char *colour) {
  int lines = shown(count, limit);
  for (int place = 0; place < lines; place++, y += ROW_STEP)
    if (is_cut(place, count, limit))
      draw_dots(canvas, LEFT + cells_width(canvas) / 2, y);
    else
      draw_row(canvas, y, first + (place <= limit / 2 ? place : count - lines + place), colour);
  return y;
}

static void draw_measures(const picture *canvas, int64_t alignment_bytes) {
  int origin = LEFT + CELL * shown(canvas->column_halo, MAX_GHOSTS);
  fprintf(canvas->file,
          "<path d='M%d 62v-6h%dv6M%d 70V%dm-4 -6l4 6l4 -6' fill='none' stroke='#222'/>\n", LEFT,
          cells_width(canvas) + padding_width(canvas), origin, TOP - 2);
  begin_text(canvas, LEFT, 50, "start");
  fprintf(canvas->file, "pitch: %" PRId64 " bytes", canvas->pitch_bytes);
  end_text(canvas);
  begin_text(canvas, origin + 8, 82, "start");
  fprintf(canvas->file, "element 0 of each row: aligned to %" PRId64 " bytes", alignment_bytes);
  end_text(canvas);
  begin_text(canvas, LEFT - 8, 82, "end");
  fputs("offset of element 0", canvas->file);
  end_text(canvas);
}

static void draw_key(const picture *canvas, int y, const char *colour, int64_t count,
                     const char *words) {
  draw_box(canvas, LEFT, y, CELL, colour);
  begin_text(canvas, LEFT + CELL + 8, y + 13, "start");
  fprintf(canvas->file, "%s: %" PRId64, words, count);
  end_text(canvas);
}

static picture measure(FILE *file, const request *asked, const pit_layout *layout) {
  const pit_array *array = &layout->array;
  int along = axis_from_pitch(asked, 0), across = axis_from_pitch(asked, 1);
  picture canvas = {.file = file,
                    .element_bytes = PIT_DTYPE_BYTES(array->dtype),
                    .pitch_bytes = layout->pitch_bytes,
                    .columns = along < 0 ? 1 : array->shape.at[along],
                    .column_halo = along < 0 ? 0 : array->halo[along],
                    .rows = across < 0 ? 1 : array->shape.at[across],
                    .row_halo = across < 0 ? 0 : array->halo[across],
                    .origin_bytes = layout->offset_bytes};
  canvas.padding_bytes =
      canvas.pitch_bytes - (canvas.columns + 2 * canvas.column_halo) * canvas.element_bytes;
  return canvas;
}

void draw_layout(FILE *file, const request *asked, const pit_layout *layout) {
  const picture canvas = measure(file, asked, layout);
  int lines = shown(canvas.rows, MAX_ROWS) + 2 * shown(canvas.row_halo, MAX_GHOSTS);
  int width = LEFT + cells_width(&canvas) + padding_width(&canvas) + MARGIN;
  int height = TOP + (lines + 4) * ROW_STEP + MARGIN / 2;
  width = width < MIN_WIDTH ? MIN_WIDTH : width;
  fprintf(file,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
          "font-family='sans-serif' font-size='12'>\n"
          "<rect width='100%%' height='100%%' fill='white'/>\n"
          "<text x='%d' y='24' font-size='14' font-weight='bold'>",
          width, height, width, height, MARGIN);
  print_title(file, &layout->array);
  if (layout->array.shape.rank > 2) fputs(": the plane of the first element", file);
  end_text(&canvas);
  draw_measures(&canvas, layout->alignment_bytes);

  int y = draw_rows(&canvas, TOP, -canvas.row_halo, canvas.row_halo, MAX_GHOSTS, ghost_colour);
  y = draw_rows(&canvas, y, 0, canvas.rows, MAX_ROWS, element_colour);
  y = draw_rows(&canvas, y, canvas.rows, canvas.row_halo, MAX_GHOSTS, ghost_colour) + ROW_STEP / 2;
  draw_key(&canvas, y, element_colour, canvas.columns, "elements in a row");
  draw_key(&canvas, y + ROW_STEP, ghost_colour, canvas.column_halo, "ghost cells at each end");
  draw_key(&canvas, y + 2 * ROW_STEP, padding_colour, canvas.padding_bytes, "bytes of padding");
  fputs("</svg>\n", file);
}
