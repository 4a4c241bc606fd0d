#include "bot.h"

#include <math.h>

HsVec3 towards(HsVec3 from, HsVec3 to) { return (HsVec3){to.x - from.x, to.y - from.y, to.z - from.z}; }

Turn bot(HsClient client, const HsFrame *frame) {
  Turn turn = {.input.move = {cos(frame->time / 700), sin(frame->time / 700), 0}};
  for (size_t i = 0; i < frame->scene.entities.count && !turn.fire; i++) {
    const HsEntity *entity = &frame->scene.entities.items[i];
    const HsTrace *trace;
    if (entity->state.kind != HS_STATE_KIND_DRONE) continue;
    turn.aim = towards(frame->muzzle, entity->position);
    turn.fire = hs_trace(client, HS_WEAPON_LASER, turn.aim, &trace) == HS_OK && trace->outcome == HS_OUTCOME_HIT;
  }
  return turn;
}
