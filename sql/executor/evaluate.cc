#include <array>
#include <utility>

#include "sql/executor/execution.h"

namespace ikada::sql {
namespace {

constexpr size_t kLargeValueBytes = 4 * kKiB;
constexpr size_t kMaxItemsToTryInTurn = 16;

// Large values count towards the statement's memory, and may have taken long to compute.
Value evaluate_and_hold(const Expr& expr, Execution& execution, Reservation& memory) {
  Value value = evaluate(expr, execution);
  if (const size_t bytes = footprint(value); bytes >= kLargeValueBytes) {
    memory.add(bytes);
    execution.pacer.share();
  }
  return value;
}

bool holds(Comparison comparison, const Value& left, const Value& right) {
  const std::weak_ordering order = compare(left, right);
  switch (comparison) {
    case Comparison::kEqual:
      return order == 0;
    case Comparison::kLess:
      return order < 0;
    case Comparison::kGreater:
      return order > 0;
    default:
      return !holds(opposite(comparison), left, right);
  }
}

// Apart from equality, what holds with any value holds with the least or the greatest.
Value holds_for_any(Comparison comparison, const Value& operand, const SubqueryResult& result) {
  const auto& values = result.values;
  if (values.empty() && !result.has_null) return false;
  if (values.empty() || is_null(operand)) return {};
  const bool found = comparison == Comparison::kEqual
                         ? values.contains(operand)
                         : holds(comparison, operand, *values.begin()) ||
                               holds(comparison, operand, *values.rbegin());
  return found || !result.has_null ? Value(found) : Value();
}

void add_to(SubqueryResult& result, Value value, Reservation& memory) {
  if (is_null(value)) {
    result.has_null = true;
  } else if (const auto [kept, added] = result.values.insert(std::move(value)); added) {
    memory.add(footprint(*kept) - sizeof(Value));
  }
}

SubqueryResult run_subquery(const Subquery& subquery, Execution& execution, Reservation& memory) {
  SubqueryResult result;
  size_t rows = 0;
  run_query(subquery.query, execution, [&](Row& row) {
    ++rows;
    if (subquery.kind == Subquery::Kind::kExists) return false;
    if (subquery.kind == Subquery::Kind::kScalar) {
      if (rows > 1)
        throw Error(state::kCardinality,
                    "more than one row returned by a subquery used as an expression");
      memory.add(footprint(row[0]));
      result.value = std::move(row[0]);
    } else {
      add_to(result, std::move(row[0]), memory);
    }
    return true;
  });
  if (subquery.kind == Subquery::Kind::kExists) result.value = rows > 0;
  return result;
}

SubqueryResult gather_list(std::span<const Expr> items, Execution& execution) {
  SubqueryResult result;
  for (const Expr& item : items) {
    execution.pacer.breathe();
    add_to(result, evaluate(item, execution), execution.caches);
  }
  return result;
}

// Visits the operation of one expression.
class Evaluator {
 public:
  Evaluator(const Expr& expr, Execution& execution)
      : expr_(expr), execution_(execution), operands_(execution.bytes_held) {}

  Value operator()(const Constant& constant) const { return constant.value; }
  Value operator()(Parameter parameter) const { return execution_.parameters[parameter.index]; }
  Value operator()(SlotRef ref) const { return execution_.slots[ref.slot]; }
  Value operator()(Ambient ambient) const { return execution_.ambient(ambient); }

  Value operator()(Coercion coercion) const {
    return cast(arg(0), expr_.args[0].type.id, expr_.type, coercion);
  }

  Value operator()(const Function* function) const {
    std::array<Value, kMaxArguments> values;
    for (size_t i = 0; i < count(); ++i) values[i] = arg(i);
    const Arguments arguments(values.data(), count());
    if (std::ranges::any_of(arguments, is_null)) return {};
    return function->call != nullptr ? function->call(arguments, function->result)
                                     : function->call_with_pauses(arguments, execution_.pacer);
  }

  Value operator()(Comparison comparison) const {
    const Value left = arg(0);
    const Value right = arg(1);
    return is_null(left) || is_null(right) ? Value() : holds(comparison, left, right);
  }

  Value operator()(NextValue next) const {
    Transaction& transaction = execution_.transaction;
    if (!execution_.sequences.contains(next.sequence))
      execution_.sequences.emplace(next.sequence, transaction.open_sequence(next.sequence));
    return execution_.sequences.at(next.sequence).next(transaction.store());
  }

  Value operator()(const Subquery& subquery) const {
    const auto answer = [&](const SubqueryResult& result) {
      return subquery.kind == Subquery::Kind::kAny
                 ? holds_for_any(subquery.comparison, arg(0), result)
                 : result.value;
    };
    if (!execution_.plan.statement.queries[subquery.query].outer_slots.empty()) {
      Reservation memory(execution_.bytes_held);
      return answer(run_subquery(subquery, execution_, memory));
    }
    return answer(evaluate_once(expr_, execution_));
  }

  Value operator()(Form form) const {
    switch (form) {
      case Form::kAnd:
      case Form::kOr:
        return first_that_is(form == Form::kOr);
      case Form::kNot:
        return negated();
      case Form::kIsNull:
        return is_null(arg(0));
      case Form::kNotDistinct:
        return not_distinct();
      case Form::kIn:
        return in_list();
      case Form::kCase:
        return chosen_branch();
      case Form::kCoalesce:
        return first_not_null();
      case Form::kGreatest:
      case Form::kLeast:
        return extreme(form == Form::kLeast ? Comparison::kLess : Comparison::kGreater);
      case Form::kWith:
        return with_subject();
      default:
        return *execution_.subject;
    }
  }

 private:
  size_t count() const { return expr_.args.size(); }
  Value arg(size_t index) const {
    return evaluate_and_hold(expr_.args[index], execution_, operands_);
  }

  Value first_that_is(bool decisive) const {
    Value otherwise = !decisive;
    for (size_t i = 0; i < count(); ++i) {
      const Value value = arg(i);
      if (is_null(value)) {
        otherwise = {};
      } else if (std::get<bool>(value) == decisive) {
        return decisive;
      }
    }
    return otherwise;
  }

  Value negated() const {
    const Value value = arg(0);
    return is_null(value) ? Value() : !std::get<bool>(value);
  }

  bool not_distinct() const {
    const Value left = arg(0);
    const Value right = arg(1);
    return is_null(left) || is_null(right) ? left == right : compare(left, right) == 0;
  }

  Value in_list() const {
    const Value operand = arg(0);
    if (is_null(operand)) return {};
    if (count() > kMaxItemsToTryInTurn)
      return holds_for_any(Comparison::kEqual, operand, evaluate_once(expr_, execution_));
    Value otherwise = false;
    for (size_t i = 1; i < count(); ++i) {
      const Value item = arg(i);
      if (is_null(item)) {
        otherwise = {};
      } else if (compare(operand, item) == 0) {
        return true;
      }
    }
    return otherwise;
  }

  Value chosen_branch() const {
    for (size_t i = 0; i + 1 < count(); i += 2) {
      if (is_true(arg(i))) return arg(i + 1);
    }
    return arg(count() - 1);
  }

  Value first_not_null() const {
    Value value;
    for (size_t i = 0; i < count() && is_null(value); ++i) value = arg(i);
    return value;
  }

  Value extreme(Comparison better) const {
    Value best;
    for (size_t i = 0; i < count(); ++i) {
      Value value = arg(i);
      if (!is_null(value) && (is_null(best) || holds(better, value, best))) best = std::move(value);
    }
    return best;
  }

  Value with_subject() const {
    const Value subject = arg(0);
    const Value* const enclosing = std::exchange(execution_.subject, &subject);
    Value result = arg(1);
    execution_.subject = enclosing;
    return result;
  }

  const Expr& expr_;
  Execution& execution_;
  mutable Reservation operands_;
};

}  // namespace

Value evaluate(const Expr& expr, Execution& execution) {
  return std::visit(Evaluator(expr, execution), expr.op);
}

const SubqueryResult& evaluate_once(const Expr& expr, Execution& execution) {
  auto& known = execution.computed_once;
  if (const auto found = known.find(&expr); found != known.end()) return found->second;
  SubqueryResult result = expr.is(Form::kIn)
                              ? gather_list(std::span(expr.args).subspan(1), execution)
                              : run_subquery(*expr.as<Subquery>(), execution, execution.caches);
  return known.emplace(&expr, std::move(result)).first->second;
}

Row evaluate_all(const Exprs& exprs, Execution& execution) {
  Reservation memory(execution.bytes_held);
  Row row;
  row.reserve(exprs.size());
  for (const Expr& expr : exprs) row.push_back(evaluate_and_hold(expr, execution, memory));
  return row;
}

}  // namespace ikada::sql
