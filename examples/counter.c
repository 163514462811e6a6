// A counter, in C. Each visit has a name, which serves as the request id, so a visit counts once
// however often it is retried, even by another process.
//
//   counter CLIENT.TOML VISIT

#include <ikada/ikada.h>
#include <inttypes.h>
#include <stdio.h>

enum { kAttempts = 3 };

static ikada_status count(ikada_client* client, const char* visit, ikada_result* result) {
  ikada_status status = IKADA_UNKNOWN;
  for (int attempt = 0; attempt < kAttempts && status == IKADA_UNKNOWN; ++attempt) {
    status = ikada_add(client, ikada_text("visits"), 1, ikada_text(visit), result);
  }
  return status;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: counter CLIENT.TOML VISIT\n", stderr);
    return 2;
  }
  ikada_result* result = ikada_result_new();
  if (result == NULL) return 1;

  ikada_client* client = NULL;
  ikada_status status = ikada_connect(argv[1], 0, &client, result);
  if (status == IKADA_OK) status = count(client, argv[2], result);
  if (status == IKADA_OK) {
    printf("visit number %" PRId64 "\n", ikada_result_items(result)[0].sum);
  } else {
    fprintf(stderr, "%s\n", ikada_result_reason(result));
  }
  ikada_client_free(client);
  ikada_result_free(result);
  return status == IKADA_OK ? 0 : 1;
}
