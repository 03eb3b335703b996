// The standard library's regular expressions: a parser, an automaton and two engines.
#include <regex>
#include <string>

std::string first_group(const std::string &pattern, const std::string &text) {
  std::smatch found;
  return std::regex_search(text, found, std::regex(pattern)) ? found.str(1) : "";
}
