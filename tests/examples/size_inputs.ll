; For each rule of examples/library/Size.td, a function that it makes smaller.

declare void @effect()

define void @off_and_zero(ptr %p, i64 %n) {
  %x = load i8, ptr %p
  %flag = trunc nuw i8 %x to i1
  %off = xor i1 %flag, true
  %zero = icmp eq i64 %n, 0
  %c = select i1 %off, i1 %zero, i1 false
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @off_or_zero(ptr %p, i64 %n) {
  %x = load i8, ptr %p
  %flag = trunc nuw i8 %x to i1
  %off = xor i1 %flag, true
  %zero = icmp eq i64 %n, 0
  %c = select i1 %off, i1 true, i1 %zero
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @one_flag(ptr %p) {
  %x = load i8, ptr %p
  %c = trunc nuw i8 %x to i1
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define i32 @one_or_two(i32 %x) {
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 1, i32 2
  ret i32 %r
}

define void @small(i64 %x) {
  %c = icmp ult i64 %x, 2147483648
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @large(i64 %x) {
  %c = icmp uge i64 %x, 2147483648
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @bit_clear(i64 %n) {
  %bit = shl i64 1, %n
  %masked = and i64 %bit, 1234
  %c = icmp eq i64 %masked, 0
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @bit_set(i64 %n) {
  %bit = shl i64 1, %n
  %masked = and i64 %bit, 1234
  %c = icmp ne i64 %masked, 0
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @not_negative(i64 %x) {
  %c = icmp sgt i64 %x, -1
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @float_oeq(double %a, double %b) {
  %c = fcmp oeq double %a, %b
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @float_olt(double %a, double %b) {
  %c = fcmp olt double %a, %b
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @float_ogt(double %a, double %b) {
  %c = fcmp ogt double %a, %b
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @float_ole(double %a, double %b) {
  %c = fcmp ole double %a, %b
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define void @float_oge(double %a, double %b) {
  %c = fcmp oge double %a, %b
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  ret void
no:
  ret void
}

define i32 @shift_of_choice(i1 %c, i32 %x, i32 %y) {
  %either = select i1 %c, i32 %x, i32 %y
  %r = lshr i32 %either, 5
  ret i32 %r
}

define i64 @widened_choice(i1 %c) {
  %either = select i1 %c, i32 5, i32 9
  %r = zext i32 %either to i64
  ret i64 %r
}

define ptr @bytes_back(ptr %p, i64 %x) {
  %minus = sub i64 0, %x
  %r = getelementptr i8, ptr %p, i64 %minus
  ret ptr %r
}

define ptr @words_back(ptr %p, i64 %x) {
  %minus = sub i64 0, %x
  %r = getelementptr i64, ptr %p, i64 %minus
  ret ptr %r
}

define i64 @widened_byte(i8 %x) {
  %low = and i8 %x, 15
  %r = zext i8 %low to i64
  ret i64 %r
}

define i16 @second_nibble(i16 %x) {
  %shifted = lshr i16 %x, 4
  %r = and i16 %shifted, 15
  ret i16 %r
}

define void @store_high_half(ptr %p, i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %shifted = lshr i32 %sum, 16
  %high = trunc i32 %shifted to i16
  store i16 %high, ptr %p
  ret void
}
