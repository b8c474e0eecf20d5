// One unit of the library. Each copy of its object file has another number in place of XXXX.
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

void add_unit(void (*enter)(const char *));
void go_on(const char *route);

namespace unitXXXX
{

template <int Column> struct Row {
	std::string key;
	long values[Column + 1];
};

// The bulk of the unit, which no thread runs.
template <int Column> struct Table {
	std::map<std::string, Row<Column>> by_key;
	std::unordered_map<long, std::shared_ptr<Row<Column>>> by_value;
	std::deque<Row<Column>> log;

	std::vector<Row<Column>> insert(const Row<Column> &row)
	{
		by_key[row.key] = row;
		by_value[row.values[Column]] = std::make_shared<Row<Column>>(row);
		log.push_back(row);
		std::vector<Row<Column>> sorted(log.begin(), log.end());
		std::sort(sorted.begin(), sorted.end(), [](auto &a, auto &b) { return a.key < b.key; });
		return sorted;
	}
};
template struct Table<0>;

template <int Depth> struct Stage {
	__attribute__((always_inline)) static void pass(const char *route)
	{
		if constexpr (Depth > 0)
			Stage<Depth - 1>::run(route); // @deeper
		else
			go_on(route); // @onward
	}

	__attribute__((noipa)) static void run(const char *route)
	{
		pass(route); // @run
	}
};

static const bool added = (add_unit(Stage<2>::run), true);

} // namespace unitXXXX
