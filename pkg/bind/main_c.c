//go:build hindsight_c

// The shared library's two entries, and how Go lives beside the signal handlers of the program that loads it.

#include <stdlib.h>

#include "_cgo_export.h"

#ifdef _WIN32

#include <windows.h>
#define ENTRY __declspec(dllexport)

// The text is not thread-local in C's way, for which mingw would need a DLL of its own beside this one.
static DWORD error_key;

static void WINAPI free_error(void *text) { free(text); }

__attribute__((constructor)) static void make_error_key(void) {
  if ((error_key = FlsAlloc(free_error)) == FLS_OUT_OF_INDEXES) abort();
}

static char *last_error(void) {
  char *text = FlsGetValue(error_key);
  if (!text && (!(text = calloc(1, ERROR_ROOM)) || !FlsSetValue(error_key, text))) abort();
  return text;
}

// Windows has no signals to keep apart.
typedef int signal_mask;
static signal_mask enter_go(void) { return 0; }
static void leave_go(const signal_mask *before) { (void)before; }
static void nap(void) { Sleep(1); }

// Unloading would leave Go's threads with no code. Elsewhere Go's linker forbids it.
__attribute__((constructor)) static void stay_loaded(void) {
  static const char here;
  HMODULE self;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &here, &self);
}

#else

#include <pthread.h>
#include <signal.h>
#include <time.h>
#define ENTRY __attribute__((visibility("default")))

// The text is not itself thread-local: Go's variables put all such in a space of which dlopen has only a little.
static pthread_key_t error_key;

__attribute__((constructor)) static void make_error_key(void) {
  if (pthread_key_create(&error_key, free) != 0) abort();
}

static char *last_error(void) {
  char *text = pthread_getspecific(error_key);
  if (!text && (!(text = calloc(1, ERROR_ROOM)) || pthread_setspecific(error_key, text) != 0)) abort();
  return text;
}

// A handler must not run on a goroutine's small stack, so as Go starts it adds SA_ONSTACK to every handler that it
// finds. But garbage collectors stop threads with handlers that were not written for another stack: Boehm's then
// scans the wrong memory, and .NET's overflows. So the handlers are put back as they were, and their signals are
// blocked wherever Go code runs: on Go's own threads for good, and on a caller's during its call.

typedef sigset_t signal_mask;

static sigset_t programs_signals;

static signal_mask block_signals(void) {
  signal_mask before;
  pthread_sigmask(SIG_BLOCK, &programs_signals, &before);
  return before;
}

static void leave_go(const signal_mask *before) { pthread_sigmask(SIG_SETMASK, before, NULL); }

static signal_mask enter_go(void) {
  // A thread's first call unblocks the first real-time signal, which .NET uses. So that call does nothing else.
  static _Thread_local int known;
  signal_mask before = block_signals();
  if (!known) {
    hindsight_go_enter();
    block_signals();
    known = 1;
  }
  return before;
}

static void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL); }

// Go starts from a constructor of its own, which the linker puts between these two. That order is known only for ELF.
#ifdef __ELF__

static signal_mask loaders_mask;
static struct sigaction handlers[NSIG];

// Go needs the first three, and does not let its threads block the others.
static int is_left_to_go(int number) {
  return number == SIGSEGV || number == SIGPIPE || number == SIGURG || number == SIGCHLD || number == SIGPROF;
}

// Go code that is sound raises none of these: it checks each divisor itself.
static int is_fault(int number) { return number == SIGFPE || number == SIGBUS || number == SIGILL || number == SIGTRAP; }

__attribute__((constructor(101))) static void before_go_starts(void) {
  sigfillset(&programs_signals);
  for (int number = 1; number < NSIG; number++) {
    if (is_left_to_go(number) || is_fault(number)) sigdelset(&programs_signals, number);
    sigaction(number, NULL, &handlers[number]);
  }
  loaders_mask = block_signals(); // Go's threads inherit it
}

static struct sigaction gos_segv;

// Both Go and C# find a null pointer by SIGSEGV. Go's handler would pass C#'s on, but with every signal blocked, and
// .NET's never returns to undo that. So it gets only the faults of threads that have the mask of Go code.
static void on_segv(int number, siginfo_t *info, void *context) {
  const sigset_t *mask = &((ucontext_t *)context)->uc_sigmask;
  if (sigismember(mask, SIGTERM) && sigismember(mask, SIGXCPU)) {
    pthread_sigmask(SIG_BLOCK, &gos_segv.sa_mask, NULL);
    gos_segv.sa_sigaction(number, info, context);
  } else {
    handlers[SIGSEGV].sa_sigaction(number, info, context);
  }
}

static int has_handler(int number) { return handlers[number].sa_handler != SIG_DFL && handlers[number].sa_handler != SIG_IGN; }

__attribute__((constructor)) static void after_go_starts(void) {
  for (int number = 1; number < NSIG; number++) {
    if (has_handler(number) && !is_left_to_go(number)) sigaction(number, &handlers[number], NULL);
  }
  struct sigaction shared = handlers[SIGSEGV];
  if (has_handler(SIGSEGV) && (shared.sa_flags & (SA_SIGINFO | SA_RESETHAND)) == SA_SIGINFO) {
    shared.sa_sigaction = on_segv;
    shared.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, NULL, &gos_segv);
    sigaction(SIGSEGV, &shared, NULL);
  }
  leave_go(&loaders_mask);
}

#endif
#endif

ENTRY int32_t hindsight_call(uint64_t stamp, int32_t call, uint64_t handle, int64_t number, const void *request, int64_t size,
                             struct reply *reply) {
  signal_mask before = enter_go();
  int32_t result = hindsight_go_call(stamp, call, handle, number, (void *)request, size, reply, last_error());
  leave_go(&before);
  while (result == UNDER_WAY) {
    nap();
    before = enter_go();
    result = hindsight_go_poll(reply, last_error());
    leave_go(&before);
  }
  return result;
}

ENTRY const char *hindsight_error(void) { return last_error(); }
