// Shuffles. A mask numbers the lanes of the first source and then those of the second, and has -1
// where it takes neither. As an unsigned number, -1 is past both.

//===- Sources that a shuffle does not need ---------------------------------------------------===//

// Any choice among undefined lanes is undefined.
def shuffle_of_undefs : GCRule<
  (match (G_SHUFFLE_VECTOR $out, (G_IMPLICIT_DEF), (G_IMPLICIT_DEF), $mask)),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// So is a shuffle that takes no lane at all.
def shuffle_of_no_lanes : GCRule<
  (match (G_SHUFFLE_VECTOR $out, $a, $b, $mask), (GIEq $mask, -1)),
  (apply (G_IMPLICIT_DEF $out))>, GIListed;

// A shuffle that takes nothing from its second source can let go of it.
def shuffle_of_first_only : GCRule<
  (match (G_SHUFFLE_VECTOR $out, $a, $b, $mask), (GISlt $mask, (GILanesOf $a)),
         (not (G_IMPLICIT_DEF):$a), (not (G_IMPLICIT_DEF):$b)),
  (apply (G_SHUFFLE_VECTOR $out, $a, (G_IMPLICIT_DEF), $mask))>, GIOnlyIfLegal, GIListed;

// If it takes nothing from its first source, the second moves into that place.
def shuffle_of_second_only : GCRule<
  (match (G_SHUFFLE_VECTOR $out, $a, $b, $mask), (GIUge $mask, (GILanesOf $a)),
         (not (G_IMPLICIT_DEF):$a), (not (G_IMPLICIT_DEF):$b)),
  (apply (G_SHUFFLE_VECTOR $out, $b, (G_IMPLICIT_DEF),
                           (GIIf (GIEq $mask, -1), -1, (GISub $mask, (GILanesOf $a)))))>,
  GIOnlyIfLegal, GIListed;

//===- One lane of a shuffle ------------------------------------------------------------------===//

// A lane that the mask leaves empty is undefined.
def shuffled_lane_from_neither : GCRule<
  (match (G_EXTRACT_VECTOR_ELT $out, (G_SHUFFLE_VECTOR $a, $b, $mask), GISplat:$i),
         (GIEq (GIElement $mask, $i), -1)),
  (apply (G_IMPLICIT_DEF $out))>, GIOnlyIfLegal;

// shuffle(a, b, mask)[i] = a[mask[i]]
def shuffled_lane_from_first : GCRule<
  (match (G_EXTRACT_VECTOR_ELT $out, (G_SHUFFLE_VECTOR GIVector:$a, $b, $mask), GISplat:$i),
         (GILet $from, (GIElement $mask, $i)), (GIUlt $from, (GILanesOf $a))),
  (apply (G_CONSTANT GITypeOf<"$i">:$j, $from),
         (G_EXTRACT_VECTOR_ELT $out, $a, $j))>, GIOnlyIfLegal;

// shuffle(a, b, mask)[i] = b[mask[i] - the lanes of a]
def shuffled_lane_from_second : GCRule<
  (match (G_EXTRACT_VECTOR_ELT $out, (G_SHUFFLE_VECTOR GIVector:$a, $b, $mask), GISplat:$i),
         (GILet $from, (GIElement $mask, $i)), (GISge $from, (GILanesOf $a))),
  (apply (G_CONSTANT GITypeOf<"$i">:$j, (GISub $from, (GILanesOf $a))),
         (G_EXTRACT_VECTOR_ELT $out, $b, $j))>, GIOnlyIfLegal;
