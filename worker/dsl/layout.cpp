// Where nodes lie in the editor's graph. A place never depends on transitions, so that editing one moves nothing.
#include <algorithm>
#include <cmath>

#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

using controller::Point;

constexpr int64_t k_rows = 12;

std::pair<int64_t, int64_t> cell_of(const Point& point) {
  const auto along = [&](size_t axis) {
    return std::llround(std::clamp(point[axis] / controller::k_cell[axis], -1e9, 1e9));
  };
  return {along(0), along(1)};
}

// A merged machine has nodes already.
Grid& grid_of(const Call& c, Index index) {
  const auto [entry, is_new] = session(c).grids.try_emplace(index);
  if (!is_new) return entry->second;
  const controller::Machine& machine = graph(c).machines[index];
  for (const Point& point : machine.node_positions) entry->second.cells.insert(cell_of(point));
  for (const Index state : machine.states) entry->second.cells.insert(cell_of(graph(c).states[state].position));
  for (const Index child : machine.machines) entry->second.cells.insert(cell_of(graph(c).machines[child].position));
  return entry->second;
}

Point& position_of(const Call& c, const Value& node) {
  return is(node, "State") ? graph(c).states[index_of(node)].position : graph(c).machines[index_of(node)].position;
}

void move_to(const Call& c, const Point& point) {
  Grid& grid = grid_of(
      c, is(c[0], "State") ? graph(c).states[index_of(c[0])].machine : *graph(c).machines[index_of(c[0])].parent);
  const auto [column, row] = cell_of(position_of(c, c[0]));
  grid.cells.erase(grid.cells.find({column, row}));
  if (column * k_rows + row == grid.next) grid.next = std::max<int64_t>(grid.next - 1, 0);
  grid.cells.insert(cell_of(position_of(c, c[0]) = point));
}

Point point_at(const Call& c, size_t first) { return {to_number(c, c[first]), to_number(c, c[first + 1])}; }
Point in_pixels(const Point& cells) { return controller::from_cells(cells[0], cells[1]); }

Point shifted(const Point& point, const Point& cells) {
  return {point[0] + in_pixels(cells)[0], point[1] + in_pixels(cells)[1]};
}

}  // namespace

Point place_node(const Call& call, Index machine) {
  Grid& grid = grid_of(call, machine);
  const bool is_given = call.size() == 4 && call[3].is_number();
  while (!is_given && grid.cells.contains({grid.next / k_rows, grid.next % k_rows})) ++grid.next;
  const auto [column, row] = std::div(grid.next, k_rows);
  const Point point =
      in_pixels(is_given ? point_at(call, 2) : Point{static_cast<double>(column), static_cast<double>(row)});
  grid.cells.insert(cell_of(point));
  return point;
}

void add_layout_calls(Library& library) {
  add_setter(library, "at", "State|SubMachine, number, number",
             [](const Call& c) { move_to(c, in_pixels(point_at(c, 1))); });
  add_setter(library, "at_pixel", "State|SubMachine, number, number",
             [](const Call& c) { move_to(c, point_at(c, 1)); });
  add_setter(library, "shift", "State|SubMachine, State|SubMachine, number, number",
             [](const Call& c) { move_to(c, shifted(position_of(c, c[1]), point_at(c, 2))); });
  for (const auto& [name, cells] :
       {std::pair("left_of", Point{-1, 0}), {"right_of", {1, 0}}, {"over", {0, -1}}, {"under", {0, 1}}}) {
    add_setter(library, name, "State|SubMachine, State|SubMachine",
               [step = cells](const Call& c) { move_to(c, shifted(position_of(c, c[1]), step)); });
  }
  for (const bool is_in_cells : {true, false}) {
    add_setter(library, is_in_cells ? "nodes_at" : "nodes_at_pixel", "Layer|SubMachine, map",
               [is_in_cells](const Call& c) {
                 const Settings settings(c, controller::k_node_names);
                 for (size_t i = 0; i < controller::k_node_names.size(); ++i) {
                   const Value* value = settings.find(controller::k_node_names[i]);
                   if (value != nullptr)
                     graph(c).machines[index_of(c[0])].node_positions[i] =
                         is_in_cells ? in_pixels(to_point(c, *value)) : to_point(c, *value);
                 }
               });
  }
}

}  // namespace sinew::dsl
