#include <algorithm>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

std::vector<double> areas(const std::vector<Shape *> &shapes) {
  std::vector<double> found;
  for (const Shape *shape : shapes)
    found.push_back(shape->area());
  std::sort(found.begin(), found.end());
  return found;
}
