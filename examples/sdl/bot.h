#ifndef BOT_H
#define BOT_H

#include "hindsight.h"

/* What a person or the bot does with a frame. */
typedef struct Turn {
  HsInput input;
  HsVec3 aim;
  bool fire;
} Turn;

HsVec3 towards(HsVec3 from, HsVec3 to);

/* Runs in circles, and aims at any drone that the frame has in plain sight. */
Turn bot(HsClient client, const HsFrame *frame);

#endif
