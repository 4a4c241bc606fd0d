#ifndef FIELD_H
#define FIELD_H

#include <SDL.h>

#include "hindsight.h"

/* A window that shows the field from above, with y up. */
typedef struct Field {
  SDL_Window *window;
  SDL_Renderer *renderer;
  const HsLevel *level; /* it lasts until the next hs_level */
  int32_t level_number;
  HsRay beam;
  bool beam_hit;
  Uint32 beam_until;
} Field;

bool field_open(Field *field);
void field_close(Field *field);
void field_set_title(Field *field, const char *title);
void field_add_beam(Field *field, const HsTrace *trace);
void field_draw(Field *field, const HsFrame *frame);

/* Returns the place that a pixel shows. */
HsVec3 field_place(int x, int y);

#endif
