#define ONE
#ifdef ONE // A comment.
def taken;
#ifndef ONE
def [{ "nothing here is read
#else
def nested;
#endif
#else
#define TWO
include "absent.td"
#endif

/* A /* nested */ comment:
#define TWO
include "absent.td"
*/
def text {
  code C = [{
#define TWO
include "absent.td"
}];
  string S = "include \"absent.td\" /*"; // include "absent.td" [{
}
//*
  /* before */ #ifndef TWO
def last;
#endif

class Found<string name> { bit Is = !exists<Found>(name); }
assert !eq(taken # "," # !cast<string>(nested) # "," # !cast<string>(last), "taken,nested,last"), "";
