#include <thread>

#include "tests/support/support.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/text.hpp"
#include "worker/script/machine.hpp"
#include "worker/script/standard.hpp"

namespace sinew::test {
namespace {

// What the script prints, with `|` between lines, and then its error if it has one.
std::string run(const std::string& source, Files files = {}, const script::Limits& limits = {},
                std::stop_token stop = {}) {
  struct Printer final : script::Host {
    void print(std::string_view line, const Location& /*location*/) override {
      text.append(text.empty() ? "" : "|").append(line);
    }
    std::string text;
  };
  static const script::Library library = script::standard_library();
  files["a.rhai"] = source;
  MemorySources sources(files);
  Printer printer;
  const std::string fault = fault_of([&] { script::Machine(library, sources, printer, limits, stop).run("a.rhai"); });
  return printer.text + fault;
}

std::string repeated(const std::string& text, size_t count) {
  std::string out;
  for (size_t i = 0; i < count; ++i) out += text;
  return out;
}

TEST(Rhai, EvaluatesExpressions) {
  for (const auto& [expression, printed] : Files{
           {"1 + 2 * 3 ** 2 - 8 / 3 % 2", "19"},
           {"[2 ** 3 ** 2, 1 + 1 << 2, -7 / 2, -7 % 3, 6 & 3 | 8]", "[512, 5, -3, -1, 10]"},
           {"[1e3, 1.5e14, 1 / 4.0, 0x_ff, 0b11, 5.abs(), -5.abs(), 2.5.round()]",
            "[1000.0, 150000000000000.0, 0.25, 255, 3, 5, 5, 3.0]"},
           {R"([1 == 1.0, 1 == "1", 'a' == "a", [1, [2]] == [1, [2]], "a" < "b", 3 !in 0..3])",
            "[true, false, true, true, true, true]"},
           {R"("a" + 1 + 'b' + () + true)", "a1btrue"},
           {R"(`${1 + 1} ``${`${"x"}`}`` ${#{a: 1}.a}`)", "2 `x` 1"},
           {R"(["\u3042\x41\n", 'é', ##"a"#b"##])", R"(["あA\n", é, "a\"#b"])"},
           {R"(["añb".len, "añb"[1], "añb"[1..3], "añb".index_of('b'), "é".to_upper()])", R"([3, ñ, "ñb", 2, "É"])"},
           {R"(["a,b,".split(","), " a  b".split(), "abc".sub_string(-2, 1)])", R"([["a", "b", ""], ["a", "b"], "b"])"},
           {"#{b: 1, a: ()} + #{c: [2]}", R"(#{"a": (), "b": 1, "c": [2]})"},
           {"#{}.a?.b.c() ?? 7", "7"},
           {"[1, 2, 3].map(|x, i| x * i).filter(|| this > 0).reduce(|sum, x| sum + x, 0)", "8"},
           {"switch 5 { 1 | 2 => 0, 0..9 if false => 1, 5.0 => 2, 0..=5 => 3, _ => 4 }", "3"},
           {"[loop { break 4; }, if false { 1 }, { let x = 2; x * x }]", "[4, (), 4]"},
       }) {
    EXPECT_EQ(run("print(" + expression + ");"), printed) << expression;
  }
}

TEST(Rhai, PrintsWhatTheReferenceDoes) {
  const std::string text = read_file("tests/worker/script/reference_cases.txt") + "\n";
  std::string_view rest = text;
  take_until(rest, "\n\n");
  ASSERT_GT(std::ranges::count(rest, '\n'), 200);
  while (!rest.empty()) {
    const std::string script(take_until(rest, "\n"));
    const std::string printed = run("print(0);" + script);
    std::string_view expected = take_until(rest, "\n\n");
    if (expected.ends_with("(error)")) {
      EXPECT_THAT(printed, testing::StartsWith("0" + std::string(take_until(expected, "(error)")) + "a.rhai:1:"))
          << script;
    } else {
      EXPECT_EQ(printed, "0" + std::string(expected)) << script;
    }
  }
}

TEST(Rhai, SaysWhatIsLeftOut) {
  for (const char* call : {"eval(\"1\")", "blob(3)", "timestamp()", "sleep(1)"})
    EXPECT_THAT(run(call), HasSubstr("is left out"));
  EXPECT_THAT(run("fn f() {} f!();"), HasSubstr("the caller's scope is not supported"));
}

TEST(Rhai, ReachesModulesWithinModules) {
  EXPECT_EQ(run(R"(import "b" as b; print(b::c::X + b::c::f());)",
                {{"b.rhai", R"(import "c" as c;)"}, {"c.rhai", "export const X = 1; fn f() { 2 }"}}),
            "3");
}

TEST(Rhai, ValuesAreCopiedAndMethodsChangeTheirReceiver) {
  EXPECT_EQ(run("let a = [[1]]; let b = a; b[0].push(2); b[0][0] += 5; print(a); print(b);"), "[[1]]|[[6, 2]]");
  EXPECT_EQ(run("fn f(x) { x.push(1); } fn g() { this.push(2); } let m = #{a: []}; f(m.a); m.a.g(); push(m.a, 3); "
                "print(m.a);"),
            "[2]");
  EXPECT_EQ(run("let a = [1]; push(a, 2); a += a; a += 3; a.push(a); print(a);"), "[1, 2, 1, 2, 3, [1, 2, 1, 2, 3]]");
  EXPECT_EQ(run(R"(let s = "ab"; let t = s; s += s; s[0] = 'é'; s.replace("b", "-"); print(s + t);)"), "é-a-ab");
  EXPECT_EQ(run("let x = 1; print(x + { x = 10; x }); let a = [5, 6]; print(a[0] + a.shift()); print(a);"),
            "11|10|[6]");
  EXPECT_EQ(run("let a = [3, 1, 2]; a.sort(|x, y| y - x); for x in a { a.push(x); } print(a);"), "[3, 2, 1, 3, 2, 1]");
}

TEST(Rhai, ClosuresShareTheVariablesTheyCapture) {
  EXPECT_EQ(run("let n = 0; let add = |x| n += x; add.call(2); n += 1; add.curry(4).call(); print(n);"), "7");
  EXPECT_EQ(run("fn make(n) { || || n += 1 } let all = []; for i in 0..2 { let n = i; all.push(|| n); } "
                "print(all.map(|f| f.call()));"),
            "[0, 1]");
  EXPECT_EQ(run("let o = #{n: 1, grow: |by| this.n *= by}; o.grow(3); o.grow(2); print(o.n);"), "6");
  EXPECT_EQ(run("let f; f = |n| if n == 0 { 1 } else { n * f.call(n - 1) }; print(f.call(5));"), "120");
  EXPECT_THAT(run("let o = #{a: [1]}; o.f = || { o = (); this.a }; o.f();"),
              HasSubstr("while a method is changing it"));
}

TEST(Rhai, LoopsAndErrorsUnwindProperly) {
  EXPECT_EQ(run("for (x, i) in range(9, 0, -4) { if i == 1 { continue; } print(x); } let n = 0; do { n += 1; } until n "
                "> 2; print(n);"),
            "9|1|3");
  EXPECT_EQ(run("for i in 0..2 { for j in 9223372036854775806..=9223372036854775807 { print(j % 10); } }"), "6|7|6|7");
  EXPECT_EQ(run("fn f() { throw [1]; } for i in 0..3 { try { if i == 2 { break; } f(); } catch (e) { print(e); } }"),
            "[1]|[1]");
  EXPECT_EQ(run("let a = [2, 1]; try { a.sort(|x, y| { throw 1; }); } catch { print(a); }\ntry { 1 / 0; } catch (e) { "
                "print(e.line); }"),
            "[2, 1]|2");
}

TEST(Rhai, ImportsRunOnceAndStayInTheProject) {
  const Files files = {
      {"lib/m.rhai", R"(import "n" as n; print("m"); export const A = n::f(); private fn p() {} fn g() { global::A })"},
      {"lib/n.rhai", "fn f() { 4 }"},
      {"bad.rhai", "\nlet = 1;"},
      {"loop.rhai", R"(import "a";)"}};
  EXPECT_EQ(run(R"(import "lib/m" as m; import "lib\\m.rhai" as again; print(m::A + again::g());)", files), "m|8");
  EXPECT_THAT(run(R"(import "lib/m" as m; m::p();)", files), HasSubstr("it is private"));
  EXPECT_THAT(run(R"(import "../x";)", files), HasSubstr("a.rhai:1:8: `../x` is outside the project"));
  EXPECT_THAT(run(R"(import "gone";)", files), HasSubstr("there is no script `gone.rhai`"));
  EXPECT_THAT(run(R"(import "bad";)", files), HasSubstr("bad.rhai:2:5: expected a variable's name"));
  EXPECT_THAT(run(R"(import "loop";)", files), HasSubstr("cycle"));
}

TEST(Rhai, ErrorsNameThePlaceAndCause) {
  for (const auto& [source, expected] : Files{
           {"let x = ;", "a.rhai:1:9: expected a value, found `;` [script-syntax]"},
           {"let x = 1\n\nlet y = 2;", "a.rhai:1:10: expected `;`"},
           {"if true {\n print(1);", "a.rhai:1:9: this `{` is never closed"},
           {"let s = \"帽子\" + \"abc;\n", "a.rhai:1:16: this string is never closed"},
           {"print(“a”);", "use straight quotes"},
           {"print(1)；", "a full-width form of `;`"},
           {"let 帽子 = 1;", "names have only ASCII"},
           {"print({a: 1});", "a map starts with `#{`"},
           {"let s = \"caf\xE9\";", "a.rhai:1:13: the script is not UTF-8 text"},
           {"const A = [1]; A[0] = 2;", "a.rhai:1:21: `A` is a constant"},
           {"const A = [1]; A.push(2);", "`A` is a constant"},
           {"break;", "outside any loop"},
           {"let speed = 1; print(sped);",
            "a.rhai:1:22: there is no variable `sped` [script-runtime] did you mean `speed`?"},
           {"[1].psuh(2);", "there is no function `psuh(array, i64)` [script-runtime] did you mean `push`?"},
           {"\"a\".pad(true);", "`pad` takes (string, i64, string|char)"},
           {"9223372036854775807 + 1", "a.rhai:1:21: 9223372036854775807 + 1 overflows"},
           {"if 1 { }", "expected true or false, found i64"},
           {"fn f(a) {\n a[3] }\nf([1]);",
            "a.rhai:2:3: index 3 is outside this array of length 1 [script-runtime] in `f`, called from a.rhai:3"},
           {"throw \"no\";", "a.rhai:1:1: the script threw: no"},
       }) {
    EXPECT_THAT(run(source), HasSubstr(expected)) << source;
  }
}

TEST(Rhai, LimitsHoldAndCannotBeCaught) {
  const script::Limits small{.operations = 3'000'000, .memory = 4 << 20};
  for (const auto& [body, expected] : Files{
           {"loop { }", "operations"},
           {"loop { try { throw 1; } catch { } }", "operations"},
           {"let a = [1]; for i in 0..60 { a = [a, a]; } a == a", "operations"},
           {"let a = [1]; for i in 0..60 { a = [a, a]; } print(a)", "limit of"},
           {"let s = \"ab\"; loop { s += s; }", "MiB"},
           {"[].pad(9000000000000000000, 1)", "MiB"},
           {"let f; f = || [1].map(|x| f.call()); f.call()", "calls are nested"},
           {"let a = []; for i in 0..20000 { a = [a]; } print(a)", "nested deeper"},
       }) {
    const std::string result = run("try { " + body + " } catch { print(1); }", {}, small);
    EXPECT_THAT(result, testing::AllOf(HasSubstr("a.rhai:1:"), HasSubstr(expected), HasSubstr("[limit]"))) << body;
  }
  for (const char* opener : {"(", "[", "-", "{", "|| ", "`${", "1 + ", "a.b().", "if true {} else "}) {
    EXPECT_THAT(run(repeated(opener, 20'000)), testing::AnyOf(HasSubstr("[limit]"), HasSubstr("never closed")))
        << opener;
  }
}

TEST(Rhai, FreesDeepValuesAndGrowsInLinearTime) {
  EXPECT_EQ(run("let a = []; for i in 0..300000 { a = [a]; } print(a.len());"), "1");
  const std::string growing =
      R"(let m = #{a: [], s: ""}; for i in 0..50000 { m.a.push(m.a.len()); m.a[i] += m.a[0]; m.s += "x"; } print(m.a[-1]);)";
  EXPECT_EQ(run(growing, {}, {.operations = 10'000'000}), "49999");
}

TEST(Rhai, LongStringsCountTowardsTheLimit) {
  const std::string texts =
      R"(let s = " "; for i in 0..20 { s += s; } let t = s + "x"; let m = #{}; m[t] = 1; s += s;)";
  for (const char* step : {"t in s", "s < t", "s.starts_with(t)", "m[t]", "s.split()"}) {
    EXPECT_THAT(run(texts + "for i in 0..2000 { " + step + "; }", {}, {.operations = 10'000'000}), HasSubstr("[limit]"))
        << step;
  }
}

TEST(Rhai, StopsWhenCancelled) {
  std::stop_source stop;
  const std::jthread canceller([&] { stop.request_stop(); });
  EXPECT_THROW(run("loop { }", {}, {.operations = INT64_MAX / 2}, stop.get_token()), Cancelled);
}

TEST(Rhai, SurvivesDamagedScripts) {
  const std::string script = read_file("examples/tools/make_walker.rhai");
  Random random(6);
  size_t faults = 0;
  for (int round = 0; round < 600; ++round) {
    faults += run(random.damage(script), {}, {.operations = 100'000}).find("a.rhai:") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(faults, 300);
}

}  // namespace
}  // namespace sinew::test
