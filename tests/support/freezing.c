// Preloaded into real llama-server, it stops the third server that is asked for a completion,
// before that can answer. The file that TALLY names counts the servers.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_third(void) {
    int tally = open(getenv("TALLY"), O_WRONLY | O_APPEND | O_CREAT, 0600);
    int is_it = write(tally, ".", 1) == 1 && lseek(tally, 0, SEEK_CUR) == 3;
    close(tally);
    return is_it;
}

ssize_t recv(int socket, void *buffer, size_t length, int flags) {
    static int asked;
    ssize_t (*real)(int, void *, size_t, int) = dlsym(RTLD_NEXT, "recv");
    ssize_t got = real(socket, buffer, length, flags);
    if (got > 0 && memmem(buffer, got, "/completion", 11) && !asked++ && is_third()) raise(SIGSTOP);
    return got;
}
