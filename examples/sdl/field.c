#include "field.h"

#include <math.h>

/* As in game/game.go, in metres. */
enum { WIDTH = 38, HEIGHT = 20 };
static const double radius = 0.5;

enum { SCALE = 24 /* pixels to a metre */, BEAM_TIME = 300 /* milliseconds */ };
enum { FLOOR = 0x161d29, WALL = 0x46536b, MISS = 0xa8b3c7, SELF = 0x5ce1a0, PLAYER = 0x6cb6ff, DRONE = 0xff9f43 };

static int pixel_x(double x) { return (int)lround(x * SCALE); }
static int pixel_y(double y) { return (int)lround((HEIGHT - y) * SCALE); }

HsVec3 field_place(int x, int y) { return (HsVec3){(double)x / SCALE, HEIGHT - (double)y / SCALE, 0}; }

bool field_open(Field *field) {
  /* A few rectangles need no graphics driver. */
  SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
  return SDL_Init(SDL_INIT_VIDEO) == 0 &&
         (field->window = SDL_CreateWindow("", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH * SCALE, HEIGHT * SCALE, 0)) &&
         (field->renderer = SDL_CreateRenderer(field->window, -1, SDL_RENDERER_SOFTWARE));
}

void field_close(Field *field) {
  SDL_DestroyRenderer(field->renderer);
  SDL_DestroyWindow(field->window);
  SDL_Quit();
}

void field_set_title(Field *field, const char *title) { SDL_SetWindowTitle(field->window, title); }

void field_add_beam(Field *field, const HsTrace *trace) {
  field->beam = trace->rays.items[0];
  field->beam_hit = trace->outcome == HS_OUTCOME_HIT;
  field->beam_until = SDL_GetTicks() + BEAM_TIME;
}

static void use_colour(SDL_Renderer *renderer, Uint32 rgb) {
  SDL_SetRenderDrawColor(renderer, (Uint8)(rgb >> 16), (Uint8)(rgb >> 8), (Uint8)rgb, 255);
}

static void draw_box(SDL_Renderer *renderer, HsVec3 low, HsVec3 high) {
  SDL_Rect box = {pixel_x(low.x), pixel_y(high.y), pixel_x(high.x) - pixel_x(low.x), pixel_y(low.y) - pixel_y(high.y)};
  SDL_RenderFillRect(renderer, &box);
}

static void draw_disc(SDL_Renderer *renderer, HsVec3 centre) {
  int x = pixel_x(centre.x), y = pixel_y(centre.y), r = pixel_x(radius);
  for (int row = -r; row < r; row++) {
    int half = (int)lround(sqrt(r * r - (row + 0.5) * (row + 0.5)));
    SDL_RenderFillRect(renderer, &(SDL_Rect){x - half, y + row, 2 * half, 1});
  }
}

static void draw_beam(SDL_Renderer *renderer, const HsRay *ray) {
  double length = fmin(ray->range, WIDTH + HEIGHT);
  SDL_RenderDrawLine(renderer, pixel_x(ray->origin.x), pixel_y(ray->origin.y), pixel_x(ray->origin.x + ray->dir.x * length),
                     pixel_y(ray->origin.y + ray->dir.y * length));
}

void field_draw(Field *field, const HsFrame *frame) {
  SDL_Renderer *renderer = field->renderer;
  const HsEntity *self = hs_self(&frame->scene);
  use_colour(renderer, FLOOR);
  SDL_RenderClear(renderer);

  use_colour(renderer, WALL);
  for (size_t i = 0; field->level && i < field->level->walls.count; i++) {
    draw_box(renderer, field->level->walls.items[i].a, field->level->walls.items[i].b);
  }
  if (SDL_GetTicks() < field->beam_until) {
    use_colour(renderer, field->beam_hit ? SELF : MISS);
    draw_beam(renderer, &field->beam);
  }
  for (size_t i = 0; i < frame->scene.entities.count; i++) {
    const HsEntity *entity = &frame->scene.entities.items[i];
    use_colour(renderer, entity == self ? SELF : entity->state.kind == HS_STATE_KIND_DRONE ? DRONE : PLAYER);
    draw_disc(renderer, entity->position);
  }
  use_colour(renderer, SELF);
  for (int round = 0; self && round < self->state.ammo; round++) {
    SDL_RenderFillRect(renderer, &(SDL_Rect){12 + 14 * round, HEIGHT * SCALE - 32, 8, 20});
  }
  SDL_RenderPresent(renderer);
}
