// Computes each value twice: in a form that rules rewrite, and a bit at a time in volatile memory,
// where no rule can follow. The exit status is 1 if the two ever differ.

#include <stdint.h>

#define KEPT __attribute__((noinline))

KEPT uint32_t differing(uint32_t a, uint32_t b) { return a ^ b; }
KEPT uint32_t aligned(uint32_t a) { return a / 16 * 16; }
KEPT void store_high(uint8_t *to, uint16_t a) { *to = a >> 8; }

// clang simplifies nothing in a function with this attribute, so the library's identities survive.
__attribute__((optnone, noinline)) uint32_t by_identities(uint32_t a, uint32_t b) {
  return ((a >> 3) << 3) + ~b + 5;
}

static uint32_t bit(volatile uint32_t value, int place) { return value >> place & 1; }

int main(void) {
  uint32_t a = 1, b = 0x9e3779b9;
  for (int round = 0; round < 1000; ++round) {
    volatile uint32_t different = 0, sixteens = 0, eights = 0, high = 0, inverse = 0;
    for (int place = 0; place < 32; ++place) {
      different += (bit(a, place) + bit(b, place)) % 2 << place;
      sixteens += place < 4 ? 0 : bit(a, place) << place;
      eights += place < 3 ? 0 : bit(a, place) << place;
      high += place / 8 == 1 ? bit(a, place) << (place - 8) : 0;
      inverse += (1 - bit(b, place)) << place;
    }
    uint8_t stored;
    store_high(&stored, a);
    if (differing(a, b) != different || aligned(a) != sixteens || stored != high ||
        by_identities(a, b) != eights + inverse + 5)
      return 1;
    a = a * 1664525 + 1013904223;
    b = b * 22695477 + a;
  }
  return 0;
}
