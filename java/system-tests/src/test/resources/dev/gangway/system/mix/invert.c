#include <attributes.h>
#include <stdint.h>

__host uint8_t bytes[64];

int main(void) {
  for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)~bytes[i];
  return 0;
}
