// Prints what the library at argv[1] says of its @main.
#include "vox-c/ABI.h"

#include <dlfcn.h>
#include <stdio.h>

static void print(const VoxParameter *parameters, int64_t count) {
  for (const VoxParameter *p = parameters; p < parameters + count; ++p) {
    printf("role %d, device %d, code %d, %d bits, sets %d:", (int)p->role,
           (int)p->device, (int)p->code, (int)p->bits, (int)p->sets_shapes);
    for (int64_t dim = 0; dim < p->rank; ++dim)
      printf(" %d", (int)p->shape[dim]);
    printf("\n");
  }
}

int main(int argc, char **argv) {
  typedef const VoxSignature *Describe(void);
  void *library = dlopen(argv[argc - 1], RTLD_NOW);
  const VoxSignature *signature =
      ((Describe *)dlsym(library, "vox_main_signature"))();
  printf("@%s\n", signature->name);
  print(signature->args, signature->num_args);
  print(signature->results, signature->num_results);
  return 0;
}
