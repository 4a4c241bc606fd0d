/* Uses all of the gallery's header against a real server. Usage: check SERVER FINGERPRINT RECORDING */
#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "hindsight.h"

int probe_goroutines(void);
int probe_allocations(void);

#define CHECK(claim) check(claim, #claim, __LINE__)
#define OK(call) CHECK((call) == HS_OK)
#define SAME(a, b) (strcmp(a, b) == 0)
/* Updates until the frame is as wanted. */
#define UNTIL(wanted) \
  for (int tries = 0; update(), !(wanted); tries++) check(tries < 6000, #wanted, __LINE__)

static HsOptions options;
static HsClient client;
static HsInput input;
static const HsFrame *frame;

static void check(bool holds, const char *claim, int line) {
  if (holds) return;
  fprintf(stderr, "check.c:%d: not so: %s\nthe last error: %s\n", line, claim, hs_error());
  exit(1);
}

static void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL); }

static void update(void) {
  nap();
  OK(hs_update(client, &input, &frame));
}

static void join(void) {
  OK(hs_connect(&options, &client));
  UNTIL(hs_self(&frame->scene) && !frame->loading);
}

static const HsEntity *first(const HsScene *scene, HsStateKind kind) {
  for (size_t i = 0; i < scene->entities.count; i++) {
    if (scene->entities.items[i].state.kind == kind) return &scene->entities.items[i];
  }
  return NULL;
}

static HsVec3 to_head(const HsEntity *e) {
  return (HsVec3){e->position.x - frame->muzzle.x, e->position.y - frame->muzzle.y, e->position.z + 1.6 - frame->muzzle.z};
}

static void joining_and_the_level(void) {
  const HsWelcome *welcome;
  const HsLevel *level;
  const HsMesh *mesh;
  OK(hs_connect(&options, &client));
  OK(hs_set_switches(client, &(HsSwitches){.hitboxes = true}));
  UNTIL(hs_self(&frame->scene) && first(&frame->scene, HS_STATE_KIND_RUNNER) && first(&frame->scene, HS_STATE_KIND_DOOR));
  CHECK(!frame->connecting && SAME(hs_self(&frame->scene)->state.name, "åda") && SAME(frame->ended.cause, ""));
  CHECK(frame->roster.count == 2 && SAME(first(&frame->scene, HS_STATE_KIND_DOOR)->state.name, ""));
  CHECK(SAME(first(&frame->scene, HS_STATE_KIND_RUNNER)->hitboxes.items[7].part, "shin"));
  OK(hs_welcome(client, &welcome));
  CHECK(welcome->player == frame->player && welcome->tick == 50 && SAME(welcome->transport, "quic"));

  OK(hs_level(client, &level));
  OK(hs_mesh(client, level->mesh, &mesh));
  CHECK(level->walls.count == 1 && SAME(level->walls.items[0].part, "post") && level->downloaded.count > 0);
  CHECK(mesh->positions.count == 9 * 1800 && mesh->materials.items[1].first == 900 && SAME(mesh->markers.items[0].name, "centre"));
  CHECK(mesh->positions.items[0] == -15 && mesh->positions.items[2] == 0);
  OK(hs_mesh(client, first(&frame->scene, HS_STATE_KIND_DOOR)->hitboxes.items[0].mesh, &mesh));
  CHECK(mesh->positions.count == 9 * 8);

  input.walk.y = 2;
  input.jump = true;
  UNTIL(hs_self(&frame->scene)->position.y > 0.5 && hs_self(&frame->scene)->state.jumps > 0);
  input = (HsInput){0};
  UNTIL(hs_self(&frame->scene)->state.grounded);
}

static void shots(void) {
  const HsTrace *trace;
  const HsScene *scene;
  const HsClientStats *stats;
  const HsEntity *runner = first(&frame->scene, HS_STATE_KIND_RUNNER);
  int64_t target = runner->id, shot;
  OK(hs_trace(client, HS_WEAPON_SHOTGUN, to_head(runner), &trace));
  CHECK(trace->outcome == HS_OUTCOME_HIT && trace->rays.count == 4 && trace->hits.items[3].pellet == 3 && trace->target == target);
  OK(hs_shoot(client, HS_WEAPON_SHOTGUN, to_head(runner), &shot));
  CHECK(hs_shoot(client, HS_WEAPON_SHOTGUN, to_head(runner), NULL) == HS_NOT_READY);
  size_t sparks = 0, verdicts = 0;
  for (int tries = 0; sparks == 0 || verdicts == 0; tries++) {
    CHECK(tries < 6000);
    update();
    if (frame->effects.count) CHECK(++sparks && frame->effects.items[0].kind == HS_STATE_KIND_SPARK);
    if (frame->verdicts.count == 0) continue;
    const HsVerdict *v = &frame->verdicts.items[verdicts++];
    CHECK(v->shot == shot && v->outcome == HS_OUTCOME_HIT && v->hits.count == 4 && SAME(v->hits.items[3].part, "head"));
    CHECK(v->target == target && v->damage == 10);
  }

  OK(hs_shoot(client, HS_WEAPON_RIFLE, (HsVec3){0, 0, 1}, NULL));
  OK(hs_redrawn(client, &scene));
  CHECK(hs_self(scene)->state.ammo == 999 && hs_self(&frame->scene)->state.ammo == 1000);
  OK(hs_newest(client, &scene));
  OK(hs_trace_newest(client, HS_WEAPON_RIFLE, frame->muzzle, to_head(first(scene, HS_STATE_KIND_RUNNER)), &trace));
  CHECK(SAME(trace->part, "head"));
  UNTIL(frame->verdicts.count == 1 && frame->verdicts.items[0].outcome == HS_OUTCOME_MISS);
  OK(hs_stats(client, &stats));
  CHECK(stats->snapshots > 0 && stats->open_shots == 0);
}

static void messages(void) {
  const HsMessageEchoItemsItem items[] = {{NULL, {0, 0, 0}}, {"b", {0, 0, -1.5}}};
  const uint8_t data[] = {0, 255};
  HsMessageEcho sent = {true, -7, HS_MESSAGE_ECHO_KIND_DOOR, 1099511627779, UINT64_MAX, INT64_MIN, 2.25, {0, 0, 0, 1}, "né", {data, 2}, {items, 2}};
  OK(hs_send_echo(client, &sent));
  UNTIL(frame->messages.count == 1);
  const HsMessageEcho *got = frame->messages.items[0].echo;
  CHECK(got && !frame->messages.items[0].travel && got->urgent && got->small_ == -7 && got->kind == sent.kind);
  CHECK(got->about == sent.about && got->account == UINT64_MAX && got->debt == INT64_MIN && got->net_weight == 2.25 && got->turn.w == 1);
  CHECK(SAME(got->words, "né") && got->data.count == 2 && memcmp(got->data.items, data, 2) == 0);
  CHECK(got->items.count == 2 && SAME(got->items.items[0].label, "") && got->items.items[1].at.z == -1.5);

  sent.small_ = 101;
  CHECK(hs_send_echo(client, &sent) == HS_INVALID && strstr(hs_error(), "\"small\" is outside"));
  sent.items.items = NULL;
  CHECK(hs_send_echo(client, &sent) == HS_INVALID && strstr(hs_error(), "\"items\": it is a null pointer"));

  int32_t before = frame->level_number;
  const HsLevel *level;
  OK(hs_send_travel(client, &(HsMessageTravel){15}));
  UNTIL(frame->level_number != before && !frame->loading && hs_self(&frame->scene));
  OK(hs_level(client, &level));
  CHECK(SAME(level->name, "elsewhere"));
}

static void watching(void) {
  HsClient player = client;
  HsOptions watcher = options;
  watcher.spectator = true;
  OK(hs_connect(&watcher, &client));
  UNTIL(first(&frame->scene, HS_STATE_KIND_PLAYER));
  CHECK(!hs_self(&frame->scene) && hs_shoot(client, 0, (HsVec3){1, 0, 0}, NULL) == HS_NOT_ALIVE);
  OK(hs_close(client));

  client = player;
  for (int i = 0; i < 200; i++) update();
  OK(hs_send_echo(client, &(HsMessageEcho){.words = "kill cam", .turn.w = 1}));
  UNTIL(frame->kill_cam.count == 1 && hs_self(&frame->kill_cam.items[0].scene));
  OK(hs_skip_kill_cam(client));
  update();
  CHECK(frame->kill_cam.count == 0);
}

static void *contend(void *busy) {
  const HsClientStats *stats;
  for (int i = 0; i < 20000; i++) {
    HsResult result = hs_stats(client, &stats);
    CHECK(result == HS_OK || (result == HS_BUSY && !stats && strstr(hs_error(), "another thread")));
    *(int *)busy += result == HS_BUSY;
  }
  return NULL;
}

static void misuse(void) {
  const HsFrame *none = frame;
  const HsMesh *mesh;
  CHECK(hs_update(client, NULL, &none) == HS_INVALID && !none);
  CHECK(hs_update(client, &input, NULL) == HS_INVALID && hs_stats(client, NULL) == HS_INVALID);
  CHECK(hs_connect(NULL, &(HsClient){0}) == HS_INVALID && hs_connect(&options, NULL) == HS_INVALID);
  CHECK(hs_send_echo(client, NULL) == HS_INVALID && hs_set_switches(client, NULL) == HS_INVALID && !hs_self(NULL));
  CHECK(hs_mesh(client, -1, &mesh) == HS_INVALID && hs_shoot(client, 0, (HsVec3){NAN, 0, 0}, NULL) == HS_INVALID);
  CHECK(hs_close((HsClient){0}) == HS_BAD_HANDLE && hs_replay_close((HsReplay){client.id}) == HS_BAD_HANDLE);
  CHECK(hs_shoot(client, 2, (HsVec3){1, 0, 0}, NULL) == HS_INVALID);

  int busy[2] = {0, 0};
  for (int round = 0; busy[0] + busy[1] == 0; round++) {
    pthread_t threads[2];
    CHECK(round < 100);
    for (int i = 0; i < 2; i++) CHECK(pthread_create(&threads[i], NULL, contend, &busy[i]) == 0);
    for (int i = 0; i < 2; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  }
  CHECK(strstr(hs_error(), "no weapon 2")); /* each thread has its own */

  input.walk.z = 5;
  HsResult result;
  for (int tries = 0; (result = hs_update(client, &input, &none)) == HS_OK; tries++, nap()) CHECK(tries < 6000);
  input.walk.z = 0;
  CHECK(result == HS_PANICKED && strstr(hs_error(), "nil pointer") && strstr(hs_error(), "main.go"));
  CHECK(hs_update(client, &input, &none) == HS_PANICKED);
  OK(hs_close(client));
  CHECK(hs_update(client, &input, &none) == HS_BAD_HANDLE && hs_close(client) == HS_BAD_HANDLE);
}

static int open_files(void) {
  int count = 0;
  DIR *files = opendir("/dev/fd");
  while (files && readdir(files)) count++;
  if (files) closedir(files);
  return count;
}

static void many_connections(void) {
  int files = open_files();
  for (int i = 0; i < 30; i++) {
    if (i % 3 == 0) {
      join();
    } else {
      OK(hs_connect(&options, &client));
    }
    OK(hs_close(client));
    for (int wait = 0; wait < 20; wait++) nap(); /* the server limits handshakes */
  }
  for (int tries = 0; probe_goroutines() > 2 || open_files() > files; tries++, nap()) CHECK(tries < 2000);

  HsOptions wrong = options;
  wrong.fingerprint = "0000000000000000000000000000000000000000000000000000000000000000";
  OK(hs_connect(&wrong, &client));
  UNTIL(*frame->ended.cause);
  CHECK(!frame->connecting && strstr(frame->ended.detail, "fingerprint") && hs_send_travel(client, &(HsMessageTravel){1}) == HS_NOT_CONNECTED);

  /* With no network, whatever Go allocates is the calls' doing. Counting takes a little. */
  int before = probe_allocations();
  for (int i = 0; i < 1000; i++) CHECK(hs_update(client, &input, &frame) == HS_OK && hs_shoot(client, 0, (HsVec3){1, 0, 0}, NULL) == HS_NOT_ALIVE);
  CHECK(probe_allocations() - before < 100);
  OK(hs_close(client));
}

static void replays(const char *path) {
  static char file[1 << 20];
  FILE *from = fopen(path, "rb");
  size_t size = fread(file, 1, sizeof file, from);
  fclose(from);
  HsReplay replay;
  CHECK(hs_replay_open(file + 1, size - 1, &replay) == HS_UNREADABLE && replay.id == 0);
  CHECK(hs_replay_open(NULL, size, &replay) == HS_INVALID && hs_replay_open(file, SIZE_MAX, &replay) == HS_INVALID);
  OK(hs_replay_open(file, size, &replay));
  memset(file, 0, size);

  const HsRecording *recording;
  const HsLevel *level;
  const HsMesh *mesh;
  double place;
  OK(hs_replay_recording(replay, &recording));
  CHECK(SAME(recording->room, "den") && recording->players.count == 2);
  OK(hs_replay_control(replay, &(HsControls){.speed = 2, .viewer = recording->players.items[0].id, .hitboxes = true}));
  OK(hs_replay_seek(replay, 3500));
  OK(hs_replay_update(replay, 0, &frame));
  OK(hs_replay_update(replay, 1000, &frame));
  OK(hs_replay_time(replay, &place));
  CHECK(place == 5500 && frame->verdicts.count >= 10 && SAME(hs_self(&frame->scene)->state.name, "ada"));
  OK(hs_replay_level(replay, &level));
  OK(hs_replay_mesh(replay, level->mesh, &mesh));
  CHECK(mesh->positions.count == 9 * 128);
  OK(hs_replay_step(replay, -1));
  OK(hs_replay_time(replay, &place));
  CHECK(place < 5500);

  OK(hs_replay_close(replay));
  CHECK(hs_replay_step(replay, 1) == HS_BAD_HANDLE);
}

int main(int argc, char **argv) {
  CHECK(argc == 4);
  if (hs_check() != HS_OK) {
    CHECK(hs_connect(&options, &client) == HS_WRONG_BUILD);
    puts(hs_error());
    return 3;
  }
  options = (HsOptions){.server = argv[1], .fingerprint = argv[2], .name = "åda", .room = "c"};
  joining_and_the_level();
  shots();
  messages();
  watching();
  misuse();
  many_connections();
  replays(argv[3]);
  return 0;
}
