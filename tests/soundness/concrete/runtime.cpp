// What translated functions call, and the search that compares each new function with its old one.
//
// A function takes all that it is free to choose from a tape of bits. For each sample of arguments,
// the new function runs on one tape. It is right if the old one, on some tape, traps or allows what
// was seen. It is called wrong only after every tape has been tried, so no alarm is false.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint64_t Word;
typedef unsigned __int128 Wide;

struct Slot {
  Word Bits[4], Poison;
};

struct Pair {
  void (*Old)(), (*New)();
  // The constants of the old function, near which arguments are often chosen.
  const Word *Constants;
  Word NumConstants;
};

enum { Samples = 192, LongestTape = 12, MostRuns = 20000, MostLanes = 512 };

struct Lanes {
  Word Count, Widths[MostLanes];
  Slot Values[MostLanes];
};

struct Run {
  bool Trapped;
  Lanes Arguments, Seen;
};

static Run OldRun, NewRun, *Current;
static const Pair *Compared;
static Word Sample, Tape, Position;
// A tape is either the bits of the number Tape, or endless noise that Tape seeds.
static bool TapeIsNoise;

static Word mix(Word A, Word B) {
  for (int Round = 0; Round < 2; ++Round) {
    A = (A + B + 1) * 0x9e3779b97f4a7c15;
    A ^= A >> 29;
  }
  return A;
}

static Word lowBits(int64_t Count) { return Count <= 0 ? 0 : Count < 64 ? ~(~0ULL << Count) : ~0ULL; }

static void append(Lanes &To, const Slot &Value, Word Width) {
  if (To.Count == MostLanes)
    return;
  Slot &Kept = To.Values[To.Count] = Value;
  for (int I = 0; I < 4; ++I)
    Kept.Bits[I] &= lowBits(Width - 64 * I);
  To.Widths[To.Count++] = Width;
}

// Gives a float with few bits set in its fraction, and an exponent near an end or near that of 1.
static Wide edgeFloat(Word Width, Word Dice) {
  int Fraction = Width == 16 ? 10 : Width == 32 ? 23 : Width == 64 ? 52 : 112;
  Wide Top = (Wide(1) << (Width - 1 - Fraction)) - 1, Half = Wide(1) << (Fraction - 1);
  Wide Exponents[] = {0, 1, Top, Top, Top - 1, Top / 2, Top / 2 - 1, Top / 2 + Dice / 256 % 9};
  Wide Fractions[] = {0, 0, 0, 1, Half, Half / 2, Half + Half / 2, 2 * Half - 1};
  return Wide(Dice / 64 % 2) << (Width - 1) | Exponents[Dice % 8] << Fraction | Fractions[Dice / 8 % 8];
}

static Wide pickArgument(Word Width, Word Seed) {
  Word Dice = mix(Seed, 1), Bits = Width < 128 ? Width : 128;
  Wide Noise = Wide(mix(Seed, 2)) << 64 | mix(Seed, 3), Near = int64_t(Dice / 256 % 4) % 3 - 1;
  switch (Seed % 12) {
  case 0:
    return int64_t(Dice % 4) - 1;
  case 1:
    return Dice % (Bits + 2);
  case 2:
    return (Wide(1) << (Bits - 1)) + Near;
  case 3:
    return (Wide(1) << Dice % Bits) + Near;
  case 4:
    return Noise >> (128 - Bits) >> Dice % Bits;
  case 5:
    return Noise << Dice % Bits;
  case 6:
    return int64_t(Dice % 16) - 8;
  case 7:
    return int64_t(Compared->Constants[Dice % Compared->NumConstants]) + Near;
  case 8:
  case 9:
  case 10:
    if (Width == 16 || Width == 32 || Width == 64 || Width == 128)
      return edgeFloat(Width, Dice);
  }
  return Noise;
}

extern "C" {
Slot slots[1024];
extern const Pair pairs[];

Word choose(Word Count) {
  Word Start = Position;
  Position += Count;
  return (TapeIsNoise ? mix(Tape, Start) : Start < 64 ? Tape >> Start : 0) & lowBits(Count);
}

Word trap_if(Word Condition) { return Current->Trapped |= Condition; }

Word set(Word To, Word A, Word B, Word C, Word D) { return slots[To] = {{A, B, C, D}, 0}, 0; }
Word copy(Word To, Word From) { return slots[To] = slots[From], 0; }
Word make_poison(Word To) { return slots[To].Poison = 1; }
Word observe(Word From, Word Width) { return append(Current->Seen, slots[From], Width), 0; }

// In one sample of four, some arguments are poison. In every sample, some may equal others.
Word argument(Word To, Word Width, Word Index) {
  Word Seed = mix(Sample, Index);
  Wide Value = pickArgument(Width, Seed % 5 ? mix(Seed, 4) : mix(Sample, ~0ULL));
  Word High = Value >> 127 ? ~0ULL : 0;
  bool Poison = Sample % 4 == 3 && mix(Seed, 5) % (2 + Sample / 4 % 6) == 0;
  slots[To] = {{Word(Value), Word(Value >> 64), High, High}, Poison};
  return append(Current->Arguments, slots[To], Width), 0;
}

Word is_taken(Word Condition) {
  return !trap_if(slots[Condition].Poison) && slots[Condition].Bits[0] & 1;
}

Word move_bits(Word To, Word ToBit, Word From, Word FromBit, Word Count) {
  for (; Count--; ++ToBit, ++FromBit)
    slots[To].Bits[ToBit / 64] |= (slots[From].Bits[FromBit / 64] >> FromBit % 64 & 1) << ToBit % 64;
  return slots[To].Poison |= slots[From].Poison;
}

// A lane index has 64 bits on AArch64.
static bool isLane(Word Index, Word Count) {
  return !slots[Index].Poison && slots[Index].Bits[0] < Count;
}

Word extract(Word To, Word Vector, Word Count, Word Index) {
  return isLane(Index, Count) ? copy(To, Vector + slots[Index].Bits[0]) : make_poison(To);
}

Word insert(Word Vector, Word Count, Word Element, Word Index) {
  if (isLane(Index, Count))
    return copy(Vector + slots[Index].Bits[0], Element);
  while (Count--)
    make_poison(Vector + Count);
  return 0;
}

Word compress(Word To, Word Count, Word Vector, Word Mask) {
  Word Taken = 0, Poison = 0;
  for (Word Lane = 0; Lane < Count; ++Lane) {
    Poison |= slots[Mask + Lane].Poison;
    if (slots[Mask + Lane].Bits[0] & 1)
      copy(To + Taken++, Vector + Lane);
  }
  while (Poison && Count--)
    make_poison(To + Count);
  return 0;
}
}

static void run(void (*Function)(), Run &Into, Word Choices, bool IsNoise) {
  Current = &Into;
  Into.Trapped = Into.Arguments.Count = Into.Seen.Count = Position = 0;
  Tape = Choices;
  TapeIsNoise = IsNoise;
  Function();
}

// Says what the new run did that the old run does not allow, or gives null.
static const char *fault() {
  if (OldRun.Trapped)
    return nullptr;
  if (NewRun.Trapped)
    return "trap";
  if (OldRun.Seen.Count != NewRun.Seen.Count)
    return "value";
  for (Word I = 0; I < OldRun.Seen.Count; ++I) {
    const Slot &Was = OldRun.Seen.Values[I], &Is = NewRun.Seen.Values[I];
    if (!Was.Poison && (Is.Poison || memcmp(Was.Bits, Is.Bits, sizeof Is.Bits)))
      return Is.Poison ? "poison" : "value";
  }
  return nullptr;
}

static void print(const char *Heading, const Lanes &Shown) {
  printf(" %s", Heading);
  for (Word I = 0; I < Shown.Count; ++I) {
    int Top = (Shown.Widths[I] - 1) / 64;
    const Slot &Lane = Shown.Values[I];
    printf(Lane.Poison ? " poison" : " 0x%llx", (unsigned long long)Lane.Bits[Top]);
    while (!Lane.Poison && Top--)
      printf("%016llx", (unsigned long long)Lane.Bits[Top]);
  }
}

// Prints one line, which starts with the fault if there is one. It is `undecided` if a sample had
// too many tapes to try, and `vacuous` if the old function always trapped or gave poison.
static void compare(const Pair &P) {
  Compared = &P;
  Word Runs = 0;
  bool Agreed = false, Undecided = false;
  for (Sample = 0; Sample < Samples; ++Sample) {
    // Where the rewrite leaves the choices as they were, the same tape settles the sample.
    Word Choices = Sample % 3 ? mix(Sample, 6) : 0;
    run(P.New, NewRun, Choices, Choices);
    run(P.Old, OldRun, Choices, Choices);
    Word Longest = Position, Next = 0;
    for (; fault() && Longest <= LongestTape && Runs < MostRuns; ++Next, ++Runs) {
      if (Next >> Longest) {
        printf("%s", fault());
        print("with", OldRun.Arguments);
        print("before", OldRun.Seen);
        print("after", NewRun.Seen);
        puts("");
        return;
      }
      run(P.Old, OldRun, Next, false);
      Longest = Position > Longest ? Position : Longest;
    }
    Undecided |= fault() != nullptr;
    for (Word I = 0; I < OldRun.Seen.Count && !OldRun.Trapped; ++I)
      Agreed |= !OldRun.Seen.Values[I].Poison;
  }
  puts(Undecided ? "undecided" : Agreed ? "agrees" : "vacuous");
}

int main() {
  for (const Pair *P = pairs; P->Old; ++P)
    compare(*P);
}
