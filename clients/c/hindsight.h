/*
 * A Hindsight game's client, for C99 and C++. Link with hindsight_client. Hindsight's docs/engines.md is the manual.
 *
 * Units    Lengths are in metres with z up, angles in radians, and times in milliseconds.
 * Text     UTF-8. What the library gives is never NULL. What it takes may be, for none.
 * Memory   The library keeps nothing that it is given. What a function gives, with all that it points to, lasts until
 *          that same function is next called with that handle, or the handle is closed. Never free it.
 * Threads  Any thread may use a handle, but only one at a time: another gets HS_BUSY. Handles are independent.
 * Errors   A function that fails sets its result to NULL or 0.
 */
#ifndef HINDSIGHT_H
#define HINDSIGHT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if UINTPTR_MAX != UINT64_MAX
#error "Hindsight's library is for 64-bit programs"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Handles. Zero is none, and a closed one is never given out again. */
typedef struct HsClient {
  uint64_t id;
} HsClient;

typedef struct HsReplay {
  uint64_t id;
} HsReplay;

typedef struct HsBytes {
  const uint8_t *items;
  size_t count;
} HsBytes;

/* The game's types go here. */

typedef struct HsReply_ {
  const void *data;
  int64_t size;
  uint64_t number;
} HsReply_;

int32_t hindsight_call(uint64_t stamp, int32_t call, uint64_t handle, int64_t number, const void *request, int64_t size,
                       HsReply_ *reply);
const char *hindsight_error(void);

/* A size of -1 says that the request and the reply are this header's structs. */
static inline HsResult hs_call_(int32_t call, uint64_t handle, int64_t number, const void *request, HsReply_ *reply) {
  return (HsResult)hindsight_call(HS_STAMP_, call, handle, number, request, -1, reply);
}

static inline HsResult hs_tell_(int32_t call, uint64_t handle, int64_t number, const void *request) {
  HsReply_ reply = {NULL, 0, 0};
  return hs_call_(call, handle, number, request, &reply);
}

#define HS_ASK_(Type, out, call, handle, number, request)                         \
  HsReply_ reply = {NULL, 0, 0};                                                  \
  HsResult result = hs_call_(call, handle, number, request, out ? &reply : NULL); \
  if (out) *out = (const Type *)reply.data;                                       \
  return result

/* ---- The library ---- */

/* Says why this thread's last call that failed did so. It lasts until the thread's next. */
static inline const char *hs_error(void) { return hindsight_error(); }

/* Returns HS_WRONG_BUILD unless the library fits this header. Every other function checks that too. */
static inline HsResult hs_check(void) { return hs_tell_(HS_CHECK_, 0, 0, NULL); }

/* ---- Playing ---- */

/* Starts to connect, and returns at once. Frames say `connecting` until it has joined, or `ended` if it cannot. */
static inline HsResult hs_connect(const HsOptions *options, HsClient *client) {
  HsReply_ reply = {NULL, 0, 0};
  HsResult result = hs_call_(HS_CONNECT_, 0, 0, options, client ? &reply : NULL);
  if (client) client->id = reply.number;
  return result;
}

/* Takes the player's present input and gives what to draw. Call it once a frame. It never waits for the network. */
static inline HsResult hs_update(HsClient client, const HsInput *input, const HsFrame **frame) {
  HS_ASK_(HsFrame, frame, HS_UPDATE_, client.id, 0, input);
}

/* Returns the player's avatar in a scene, or NULL. */
static inline const HsEntity *hs_self(const HsScene *scene) {
  return scene && scene->self >= 0 ? &scene->entities.items[scene->self] : NULL;
}

/* Says what hs_shoot would do. Call it before that, since the next shot has another spread. */
static inline HsResult hs_trace(HsClient client, HsWeapon weapon, HsVec3 dir, const HsTrace **trace) {
  HsAim aim = {weapon, {0, 0, 0}, dir};
  HS_ASK_(HsTrace, trace, HS_TRACE_, client.id, 0, &aim);
}

/*
 * Fires from the last frame's muzzle in a direction. The server judges the shot against exactly that frame, and one
 * verdict with its number follows. `shot` may be NULL. While a trigger is held, HS_NOT_READY is to be expected.
 */
static inline HsResult hs_shoot(HsClient client, HsWeapon weapon, HsVec3 dir, int64_t *shot) {
  HsAim aim = {weapon, {0, 0, 0}, dir};
  HsReply_ reply = {NULL, 0, 0};
  HsResult result = hs_call_(HS_SHOOT_, client.id, 0, &aim, &reply);
  if (shot) *shot = (int64_t)reply.number;
  return result;
}

/* Gives the last frame's scene again, with what its shots have spent and launched. */
static inline HsResult hs_redrawn(HsClient client, const HsScene **scene) {
  HS_ASK_(HsScene, scene, HS_REDRAWN_, client.id, 0, NULL);
}

/* Gives the entities of the newest snapshot, with no interpolation or prediction. */
static inline HsResult hs_newest(HsClient client, const HsScene **scene) {
  HS_ASK_(HsScene, scene, HS_NEWEST_, client.id, 0, NULL);
}

/* Casts one thin ray through the newest snapshot: as a verdict arrives, about what no rewind would have given. */
static inline HsResult hs_trace_newest(HsClient client, HsWeapon weapon, HsVec3 origin, HsVec3 dir, const HsTrace **trace) {
  HsAim aim = {weapon, origin, dir};
  HS_ASK_(HsTrace, trace, HS_TRACE_NEWEST_, client.id, 0, &aim);
}

/* Sets all of the switches, from the next frame. Shots stay exact. */
static inline HsResult hs_set_switches(HsClient client, const HsSwitches *switches) {
  return hs_tell_(HS_SWITCHES_, client.id, 0, switches);
}

static inline HsResult hs_skip_kill_cam(HsClient client) { return hs_tell_(HS_SKIP_KILL_CAM_, client.id, 0, NULL); }

static inline HsResult hs_stats(HsClient client, const HsClientStats **stats) {
  HS_ASK_(HsClientStats, stats, HS_STATS_, client.id, 0, NULL);
}

static inline HsResult hs_welcome(HsClient client, const HsWelcome **welcome) {
  HS_ASK_(HsWelcome, welcome, HS_WELCOME_, client.id, 0, NULL);
}

/* Gives the last frame's level. */
static inline HsResult hs_level(HsClient client, const HsLevel **level) {
  HS_ASK_(HsLevel, level, HS_LEVEL_, client.id, 0, NULL);
}

/* Gives the triangles of a mesh that the level or a shape has named by number. */
static inline HsResult hs_mesh(HsClient client, int32_t number, const HsMesh **mesh) {
  HS_ASK_(HsMesh, mesh, HS_MESH_, client.id, number, NULL);
}

/* Leaves the game, and frees the client. It waits a round trip, and 2 s at most, for the server to hear of that. */
static inline HsResult hs_close(HsClient client) { return hs_tell_(HS_CLOSE_, client.id, 0, NULL); }

/* ---- Sending the game's messages ---- */

/* The game's messages go here. */

/* ---- Replays, if the client's bind.Program has Replays ---- */

/* Copies the bytes of a recording, and waits while they are checked. */
static inline HsResult hs_replay_open(const void *file, size_t size, HsReplay *replay) {
  HsReply_ reply = {NULL, 0, 0};
  HsResult result = (HsResult)hindsight_call(HS_STAMP_, HS_OPEN_REPLAY_, 0, 0, file, (int64_t)size, replay ? &reply : NULL);
  if (replay) replay->id = reply.number;
  return result;
}

/* Moves on by the time since the last frame, at the present speed, and gives what to draw. */
static inline HsResult hs_replay_update(HsReplay replay, double elapsed, const HsFrame **frame) {
  HS_ASK_(HsFrame, frame, HS_REPLAY_UPDATE_, replay.id, 0, &elapsed);
}

static inline HsResult hs_replay_control(HsReplay replay, const HsControls *controls) {
  return hs_tell_(HS_REPLAY_CONTROL_, replay.id, 0, controls);
}

/* Goes to a time, or to the nearer end. */
static inline HsResult hs_replay_seek(HsReplay replay, double to) { return hs_tell_(HS_REPLAY_SEEK_, replay.id, 0, &to); }

/* Pauses, and goes on or back by so many of the frames that the viewer reported, or of the truth's ticks. */
static inline HsResult hs_replay_step(HsReplay replay, int32_t frames) {
  return hs_tell_(HS_REPLAY_STEP_, replay.id, frames, NULL);
}

/* Gives the place in the recording, for a slider. */
static inline HsResult hs_replay_time(HsReplay replay, double *place) {
  HsReply_ reply = {NULL, 0, 0};
  HsResult result = hs_call_(HS_REPLAY_PLACE_, replay.id, 0, NULL, place ? &reply : NULL);
  if (place) *place = reply.data ? *(const double *)reply.data : 0;
  return result;
}

static inline HsResult hs_replay_recording(HsReplay replay, const HsRecording **recording) {
  HS_ASK_(HsRecording, recording, HS_REPLAY_RECORDING_, replay.id, 0, NULL);
}

static inline HsResult hs_replay_level(HsReplay replay, const HsLevel **level) {
  HS_ASK_(HsLevel, level, HS_REPLAY_LEVEL_, replay.id, 0, NULL);
}

static inline HsResult hs_replay_mesh(HsReplay replay, int32_t number, const HsMesh **mesh) {
  HS_ASK_(HsMesh, mesh, HS_REPLAY_MESH_, replay.id, number, NULL);
}

static inline HsResult hs_replay_close(HsReplay replay) { return hs_tell_(HS_REPLAY_CLOSE_, replay.id, 0, NULL); }

#undef HS_ASK_

#ifdef __cplusplus
}
#endif

#endif
