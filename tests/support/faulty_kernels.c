// Preloaded into real llama-server, it stands in for broken kernels by feeding the model other tokens.
//
//   FAULT=long      from position 96 on
//   FAULT=decoding  in batches of one token
//   FAULT=verifier  in the batches that verify drafts
//   DELAY_US        slows every batch, so that a config without it is truly faster
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct llama_batch {
    int32_t n_tokens;
    int32_t *token;
    float *embd;
    int32_t *pos;
    int32_t *n_seq_id;
    int32_t **seq_id;
    int8_t *logits;
};

static int is_hit(const char *fault, struct llama_batch batch, int at) {
    if (!strcmp(fault, "long")) return batch.pos[at] >= 96;
    if (!strcmp(fault, "decoding")) return batch.n_tokens == 1;
    return !strcmp(fault, "verifier") && at > 0 && batch.logits && batch.logits[0];
}

int32_t llama_decode(void *context, struct llama_batch batch) {
    int32_t (*decode)(void *, struct llama_batch) = dlsym(RTLD_NEXT, "llama_decode");
    const char *fault = getenv("FAULT"), *delay = getenv("DELAY_US");
    if (delay) usleep(atoi(delay));
    for (int at = 0; fault && batch.token && batch.pos && at < batch.n_tokens; at++)
        if (is_hit(fault, batch, at)) batch.token[at] = 300;
    return decode(context, batch);
}
