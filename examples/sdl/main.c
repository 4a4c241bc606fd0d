/* The game of `hindsight new` in a window. WASD runs, and the mouse aims and fires. README.md says how to build it. */
#include <SDL.h>
#include <stdio.h>
#include <stdlib.h>

#include "bot.h"
#include "field.h"
#include "hindsight.h"

enum { FRAME_TIME = 16 /* milliseconds */ };

typedef struct Game {
  HsClient client;
  Field field;
  Turn turn;
  long bot_shots; /* how many the bot is to fire, or 0 when a person plays */
  long fired, hits, misses, refused;
} Game;

static void check(HsResult result) {
  if (result != HS_OK) {
    fprintf(stderr, "%s\n", hs_error());
    exit(1);
  }
}

static Turn person(const HsFrame *frame) {
  const Uint8 *keys = SDL_GetKeyboardState(NULL);
  Turn turn = {0};
  int x, y;
  turn.input.move.x = keys[SDL_SCANCODE_D] - keys[SDL_SCANCODE_A];
  turn.input.move.y = keys[SDL_SCANCODE_W] - keys[SDL_SCANCODE_S];
  turn.fire = SDL_GetMouseState(&x, &y) & SDL_BUTTON_LMASK;
  turn.aim = towards(frame->muzzle, field_place(x, y));
  return turn;
}

static void fire(Game *game) {
  const HsTrace *trace;
  if (hs_trace(game->client, HS_WEAPON_LASER, game->turn.aim, &trace) != HS_OK) return; /* the mouse is on the muzzle */
  if (hs_shoot(game->client, HS_WEAPON_LASER, game->turn.aim, NULL) != HS_OK) return;   /* the laser is not ready */
  field_add_beam(&game->field, trace);
  game->fired++;
}

static void count_verdicts(Game *game, const HsFrame *frame) {
  for (size_t i = 0; i < frame->verdicts.count; i++) {
    HsOutcome outcome = frame->verdicts.items[i].outcome;
    game->hits += outcome == HS_OUTCOME_HIT;
    game->misses += outcome == HS_OUTCOME_MISS;
    game->refused += outcome == HS_OUTCOME_REFUSED;
  }
}

static void show_status(Game *game, const HsFrame *frame) {
  const HsEntity *self = hs_self(&frame->scene);
  const HsClientStats *stats;
  char status[128];
  check(hs_stats(game->client, &stats));
  snprintf(status, sizeof status, "%s, score %d, round trip %.0f ms", frame->connecting || frame->reconnecting ? "Connecting" : "Playing",
           self ? (int)self->state.score : 0, stats->rtt);
  field_set_title(&game->field, status);
}

/* Returns whether to go on. */
static bool play_frame(Game *game) {
  const HsFrame *frame;
  check(hs_update(game->client, &game->turn.input, &frame));
  count_verdicts(game, frame);
  if (*frame->ended.cause) {
    fprintf(stderr, "%s\n", frame->ended.detail);
    return false;
  }
  if (frame->level_number != game->field.level_number) {
    check(hs_level(game->client, &game->field.level));
    game->field.level_number = frame->level_number;
  }

  /* Fire before drawing, so that the shot is on its way meanwhile. */
  game->turn = game->bot_shots ? bot(game->client, frame) : person(frame);
  if (game->turn.fire && (!game->bot_shots || game->fired - game->refused < game->bot_shots)) fire(game);
  field_draw(&game->field, frame);
  show_status(game, frame);
  return !game->bot_shots || game->hits + game->misses < game->bot_shots;
}

static bool window_is_open(void) {
  for (SDL_Event event; SDL_PollEvent(&event);) {
    if (event.type == SDL_QUIT) return false;
  }
  return true;
}

int main(int argc, char **argv) {
  if (argc != 3 && argc != 4) {
    fprintf(stderr, "usage: %s HOST:PORT FINGERPRINT [SHOTS]\nWith SHOTS, a bot plays until so many are judged.\n", argv[0]);
    return 2;
  }
  Game game = {.bot_shots = argc == 4 ? atol(argv[3]) : 0};
  if (!field_open(&game.field)) {
    fprintf(stderr, "%s\n", SDL_GetError());
    return 1;
  }
  check(hs_connect(&(HsOptions){.server = argv[1], .fingerprint = argv[2], .name = "sdl"}, &game.client));

  bool open;
  for (Uint32 began = SDL_GetTicks(); (open = window_is_open()) && play_frame(&game); began = SDL_GetTicks()) {
    Uint32 took = SDL_GetTicks() - began;
    if (took < FRAME_TIME) SDL_Delay(FRAME_TIME - took);
  }

  printf("%ld hit, %ld missed, %ld refused\n", game.hits, game.misses, game.refused);
  check(hs_close(game.client));
  field_close(&game.field);
  return !open || (game.bot_shots && game.hits == game.bot_shots) ? 0 : 1;
}
