# The same pass, built with Make alone: make -C examples/plugin LLVM_CONFIG=llvm-config-22

GICOMB ?= gicomb
LLVM_CONFIG ?= llvm-config

ExampleCombiner.so: ExampleCombiner.cpp ExampleCombiner.inc
	$(CXX) $$($(LLVM_CONFIG) --cxxflags) $(CXXFLAGS) -fPIC -shared $< -o $@

# The depfile lists every .td file that was read, so an edit to an included one counts.
%.inc: %.td
	$(GICOMB) compile $< --combiner $* -I .. -o $@ --depfile $@.d

-include $(wildcard *.inc.d)

.PHONY: clean
clean:
	rm -f ExampleCombiner.so ExampleCombiner.inc ExampleCombiner.inc.d
