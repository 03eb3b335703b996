// Lets one run of llc try other rules in each function, which a combiner's options cannot do.
// A function named `f7.a.b` has only the rules `a` and `b`. `f7.all.a.b` has all the others.

template <typename Config> bool chooseRulesByName(const Config &Chosen, StringRef Function) {
  auto &Rules = const_cast<Config &>(Chosen);
  StringRef Names = Function.split('.').second;
  bool AllBut = Names.consume_front("all.");
  AllBut ? Rules.setRuleEnabled("*") : Rules.setRuleDisabled("*");
  for (StringRef Name : split(Names, '.'))
    if (!(AllBut ? Rules.setRuleDisabled(Name) : Rules.setRuleEnabled(Name)))
      report_fatal_error("no rule is named " + Name);
  return true;
}

#define GICOMB_MEMBERS bool RulesAreChosen = chooseRulesByName(RuleConfig, MF.getName());
