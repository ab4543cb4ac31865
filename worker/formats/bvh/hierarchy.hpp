#pragma once

#include <vector>

#include "worker/formats/bvh/scanner.hpp"
#include "worker/rig/model.hpp"

namespace sinew::bvh {

struct Column {
  int axis;      // 0 is X, 1 is Y, 2 is Z.
  size_t index;  // In a row of motion.
};

struct JointColumns {
  std::vector<Column> position;
  std::vector<Column> rotation;  // In the order of multiplication.
  std::vector<Column> scale;
};

struct Hierarchy {
  rig::Skeleton skeleton;
  std::vector<JointColumns> columns;  // One a joint.
  size_t column_count = 0;
};

// Reads from the file's start up to and including the word MOTION.
Hierarchy read_hierarchy(Scanner& scanner);

}  // namespace sinew::bvh
