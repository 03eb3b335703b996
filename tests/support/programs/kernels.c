/* Ordinary C: hashing, codecs, calendars, big numbers, pixels and a little numerics. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static uint64_t rotate(uint64_t x, unsigned by) { return x << (by & 63) | x >> (-by & 63); }

uint64_t hash(const unsigned char *data, size_t size, uint64_t state) {
  for (; size >= 8; data += 8, size -= 8) {
    uint64_t word;
    memcpy(&word, data, 8);
    state = rotate(state ^ word * 0x9e3779b97f4a7c15u, 29) * 5 + 0x52dce729;
  }
  while (size--)
    state = (state ^ *data++) * 0x100000001b3u;
  return state ^ state >> 32;
}

uint32_t checksum(const uint8_t *data, int size) {
  uint32_t low = 1, high = 0;
  for (int i = 0; i < size; i++) {
    low = (low + data[i]) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

uint32_t crc(uint32_t state, const uint8_t *data, size_t size) {
  while (size--) {
    state ^= *data++;
    for (int bit = 0; bit < 8; bit++)
      state = state >> 1 ^ (0xedb88320u & -(state & 1));
  }
  return ~state;
}

uint32_t big_endian(const uint8_t *p) {
  return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
}

size_t put_varint(uint8_t *out, int64_t value) {
  uint64_t rest = (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
  size_t size = 0;
  for (; rest > 127; rest >>= 7)
    out[size++] = rest | 128;
  out[size] = rest;
  return size + 1;
}

int next_code_point(const unsigned char **text) {
  const unsigned char *p = *text;
  int extra = *p < 0x80 ? 0 : *p < 0xe0 ? 1 : *p < 0xf0 ? 2 : 3;
  int point = *p++ & (extra ? 0x3f >> extra : 0x7f);
  while (extra--) {
    if ((*p & 0xc0) != 0x80)
      return -1;
    point = point << 6 | (*p++ & 0x3f);
  }
  *text = p;
  return point >= 0xd800 && point <= 0xdfff ? -1 : point;
}

void base64(char *out, const uint8_t *in, size_t groups, const char *alphabet) {
  for (size_t i = 0; i < groups; i++, in += 3) {
    uint32_t bits = in[0] << 16 | in[1] << 8 | in[2];
    for (int shift = 18; shift >= 0; shift -= 6)
      *out++ = alphabet[bits >> shift & 63];
  }
}

struct date { int16_t year; uint8_t month : 4, weekday : 3, leap : 1; uint8_t day; };

long day_number(struct date *date) {
  int year = date->year - (date->month < 3), month = (date->month + 9) % 12;
  long days = year * 365L + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + date->day;
  date->leap = date->year % 4 == 0 && (date->year % 100 || date->year % 400 == 0);
  date->weekday = (days + 2) % 7;
  return days;
}

uint64_t multiply_add(uint64_t *sum, const uint64_t *limbs, size_t count, uint64_t factor) {
  uint64_t carry = 0;
  for (size_t i = 0; i < count; i++) {
    unsigned __int128 wide = (unsigned __int128)limbs[i] * factor + sum[i] + carry;
    sum[i] = wide;
    carry = wide >> 64;
  }
  return carry;
}

int parse_int(const char *text, int *result) {
  int negative = *text == '-', value = 0;
  for (text += negative; *text >= '0' && *text <= '9'; text++)
    if (__builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, *text - '0', &value))
      return 0;
  *result = negative ? -value : value;
  return 1;
}

int inverse(int a, int modulus) {
  int x = 1, y = 0;
  for (int b = modulus; b;) {
    int quotient = a / b, remainder = a % b, next = x - quotient * y;
    a = b, b = remainder, x = y, y = next;
  }
  return x < 0 ? x + modulus : x;
}

unsigned size_class(size_t bytes) {
  if (bytes <= 64)
    return (bytes + 15) / 16;
  unsigned top = 63 - __builtin_clzll(bytes - 1);
  return 4 * (top - 5) + ((bytes - 1) >> (top - 2) & 3) + 1;
}

static uint8_t clamp(int value) { return value < 0 ? 0 : value > 255 ? 255 : value; }

void blend(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int count, uint8_t alpha) {
  for (int i = 0; i < count; i++)
    out[i] = (a[i] * alpha + b[i] * (255 - alpha) + 127) / 255;
}

void sharpen(uint8_t *restrict out, const uint8_t *in, int width, int height) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      const uint8_t *p = in + y * width + x;
      out[y * width + x] = clamp(5 * *p - p[-1] - p[1] - p[-width] - p[width]);
    }
}

int difference(const int16_t *a, const int16_t *b, int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += a[i] > b[i] ? a[i] - b[i] : b[i] - a[i];
  return total;
}

void product(int n, float *restrict c, const float *a, const float *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

double root(const double *coefficients, int degree, double x) {
  for (int step = 0; step < 50; step++) {
    double value = 0, slope = 0;
    for (int i = degree; i >= 0; i--)
      slope = slope * x + value, value = value * x + coefficients[i];
    if (__builtin_fabs(value) < 1e-12 || slope == 0)
      break;
    x += -value / slope;
  }
  return x;
}

int edit_distance(const char *a, const char *b, int *row) {
  int size = strlen(b);
  for (int j = 0; j <= size; j++)
    row[j] = j;
  for (; *a; a++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= size; j++) {
      int changed = diagonal + (*a != b[j - 1]);
      int moved = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j];
      row[j] = changed < moved ? changed : moved;
    }
  }
  return row[size];
}

int32_t interpret(const uint32_t *code, int32_t *r) {
  for (;; code++) {
    int32_t *d = &r[*code >> 4 & 15], a = r[*code >> 8 & 15], k = (int32_t)*code >> 12;
    switch (*code & 15) {
    case 0: *d = a + k; break;
    case 1: *d -= a * 8; break;
    case 2: *d = (*d & ~k) | (a & k); break;
    case 3: *d = (int8_t)a; break;
    case 4: *d = (uint32_t)a >> (k & 31); break;
    case 5: *d = a < *d ? -1 : a > *d; break;
    case 6: *d = __builtin_popcount(a) + __builtin_bswap32(*d); break;
    case 7: *d = a / 16 + a % 16; break;
    case 8: code += a ? k : 0; break;
    default: return *d;
    }
  }
}
