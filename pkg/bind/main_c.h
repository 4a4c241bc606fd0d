//go:build hindsight_c

#include <stdint.h>

enum { ERROR_ROOM = 4096, UNDER_WAY = -1 };

struct reply {
  uintptr_t data;
  int64_t size;
  uint64_t number;
};
