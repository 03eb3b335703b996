// Ordinary uses of the standard containers and algorithms, to be compiled into MIR.
#include <algorithm>
#include <bitset>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <numeric>
#include <queue>
#include <random>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

struct Edge {
  int to;
  std::uint16_t weight;
  bool closed;
};

std::vector<long> distances(const std::vector<std::vector<Edge>> &graph, int source) {
  using Entry = std::pair<long, int>;
  std::vector<long> best(graph.size(), -1);
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  for (open.push({0, source}); !open.empty();) {
    auto [cost, node] = open.top();
    open.pop();
    if (best[node] >= 0)
      continue;
    best[node] = cost;
    for (const Edge &edge : graph[node])
      if (!edge.closed)
        open.push({cost + edge.weight, edge.to});
  }
  return best;
}

std::vector<std::pair<std::string, int>> commonest(const std::string &text, std::size_t count) {
  std::unordered_map<std::string, int> seen;
  for (std::size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    ++seen[text.substr(start, end - start)];
  }
  std::vector<std::pair<std::string, int>> words(seen.begin(), seen.end());
  std::sort(words.begin(), words.end(), [](auto &a, auto &b) { return a.second > b.second; });
  words.resize(std::min(count, words.size()));
  return words;
}

std::vector<int> window_maxima(const std::vector<int> &values, std::size_t width) {
  std::deque<std::size_t> rising;
  std::vector<int> maxima;
  for (std::size_t i = 0; i < values.size(); ++i) {
    while (!rising.empty() && values[rising.back()] <= values[i])
      rising.pop_back();
    rising.push_back(i);
    if (rising.front() + width <= i)
      rising.pop_front();
    if (i + 1 >= width)
      maxima.push_back(values[rising.front()]);
  }
  return maxima;
}

class RecentPages {
  std::list<std::uint64_t> order;
  std::map<std::uint64_t, std::list<std::uint64_t>::iterator> where;

public:
  bool touch(std::uint64_t address, std::size_t capacity);
};

bool RecentPages::touch(std::uint64_t address, std::size_t capacity) {
  auto [entry, fresh] = where.try_emplace(address / 4096);
  if (!fresh)
    order.erase(entry->second);
  entry->second = order.insert(order.begin(), address / 4096);
  if (order.size() > capacity) {
    where.erase(order.back());
    order.pop_back();
  }
  return !fresh;
}

double median(std::vector<double> values) {
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
}

void by_weight(std::vector<Edge> &edges) {
  std::stable_sort(edges.begin(), edges.end(), [](Edge a, Edge b) { return a.weight < b.weight; });
}

std::set<short> shared(const std::set<short> &a, const std::set<short> &b) {
  std::set<short> both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::inserter(both, both.end()));
  return both;
}

std::vector<unsigned> dealt(unsigned seed, unsigned cards) {
  std::vector<unsigned> deck(cards);
  std::iota(deck.begin(), deck.end(), 1);
  std::shuffle(deck.begin(), deck.end(), std::mt19937(seed));
  return deck;
}

std::size_t primes_below(std::size_t limit) {
  std::vector<bool> composite(limit);
  for (std::size_t n = 2; n * n < limit; ++n)
    for (std::size_t multiple = n * n; multiple < limit; multiple += n)
      composite[multiple] = true;
  return std::count(composite.begin() + 2, composite.end(), false);
}

std::string shifted(std::bitset<200> bits, unsigned by) {
  return ((bits << by) ^ (bits >> by)).to_string();
}

std::string in_base(std::string_view decimal, int base) {
  long long value = 0;
  char digits[66];
  std::from_chars(decimal.data(), decimal.data() + decimal.size(), value);
  return {digits, std::to_chars(digits, std::end(digits), value, base).ptr};
}

std::string clock_face(std::chrono::milliseconds time) {
  using namespace std::chrono;
  return std::to_string(duration_cast<hours>(time).count() % 24) + ":" +
         std::to_string(duration_cast<minutes>(time).count() % 60);
}
