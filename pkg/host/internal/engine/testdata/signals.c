/* Loads the library as an engine does, after its own signal handlers. Usage: signals LIBRARY */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t handled;

static void handle(int number) { handled = number; }

static int fail(const char *why) {
  puts(why);
  return 1;
}

int main(int argc, char **argv) {
  const int collectors[] = {SIGPWR, SIGXCPU, SIGRTMIN, SIGRTMIN + 1};
  struct sigaction action = {.sa_handler = handle};
  for (int i = 0; i < 4; i++) sigaction(collectors[i], &action, NULL);

  void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!library) return fail("it did not load");
  int32_t (*call)(uint64_t, int32_t, uint64_t, int64_t, const void *, int64_t, void *);
  *(void **)&call = dlsym(library, "hindsight_call");
  call(0, 0, 0, 0, NULL, 0, NULL);
  for (int i = 0; i < 4; i++) {
    sigaction(collectors[i], NULL, &action);
    if (action.sa_flags & SA_ONSTACK) return fail("a handler was moved to another stack");
    raise(collectors[i]);
    if (handled != collectors[i]) return fail("a signal was left blocked");
  }

  /* While this thread blocks a signal, only one of Go's could take it. */
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, SIGINT);
  sigaction(SIGINT, &action, NULL);
  sigprocmask(SIG_BLOCK, &one, NULL);
  kill(getpid(), SIGINT);
  nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
  if (handled == SIGINT) return fail("a handler ran on one of Go's threads");
  sigprocmask(SIG_UNBLOCK, &one, NULL);
  if (handled != SIGINT) return fail("a signal was lost");

  dlclose(library);
  return call(0, 0, 0, 0, NULL, 0, NULL) > 0 ? 0 : fail("it does not answer after dlclose");
}
