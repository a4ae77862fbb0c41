#include "harness/harness.hpp"
#include "support/affixes.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/splice.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

constexpr std::string_view head =
    ".version 8.0\n.target sm_80\n.entry k()\n{\n  .reg .b32 %r<3>;\n";

using Instructions = std::vector<ptx::InstructionView>;

// The body after an edit, with the declaration of %r only if something changed before its end.
std::string edited(const std::string& body,
                   const std::function<void(ptx::Editor&, const Instructions&)>& edit) {
  ptx::Module module = ptx::parse(std::string(head) + body + "}\n");
  ptx::Editor editor(module);
  edit(editor, ptx::instructions(module.root()));
  const std::string text = ptx::emit(module);
  REQUIRE(text.starts_with(head.substr(0, head.find(".reg"))));
  std::string_view rest = std::string_view(text).substr(head.find(".reg"));
  remove_prefix(rest, head.substr(head.find(".reg")));
  remove_suffix(rest, "}\n");
  return std::string(rest);
}

TEST_CASE("an inserted statement gets its own line and leaves comments where they belong") {
  const std::string body = "  trap;  // of trap\n  // of exit\n  exit;\n";
  CHECK(edited(body, [](auto& editor, const auto& all) {
          editor.insert_before(all[1].node, "L:ret ;brkpt;");
        }) == "  trap;  // of trap\nL:\n  ret;\n  brkpt;\n  // of exit\n  exit;\n");
  CHECK(edited(body, [](auto& editor, const auto& all) {
          editor.insert_after(all[1].node, "ret; // new");
        }) == body + "  ret; // new\n");
  CHECK(edited("  trap; exit;\n", [](auto& editor, const auto& all) {
          editor.insert_before(all[1].node, "ret; // new");
        }) == "  trap; \n  ret; // new\n  exit;\n");
}

TEST_CASE("an insertion keeps a file's CRLF") {
  ptx::Module module = ptx::parse(".entry k()\r\n{\r\n\tret;\r\n}\r\n");
  ptx::Editor editor(module);
  editor.insert_before(ptx::instructions(module.root())[0].node, "trap;");
  editor.insert_before(module.root().first(), ".version 8.0");
  CHECK(ptx::emit(module) == ".version 8.0\r\n.entry k()\r\n{\r\n\ttrap;\r\n\tret;\r\n}\r\n");
}

TEST_CASE("erasing takes the statement's line and no other") {
  CHECK(edited("  // above\n  trap;  // beside\n  exit;\n", [](auto& editor, const auto& all) {
          editor.erase(all[0].node);
        }) == "  // above\n  exit;\n");
  CHECK(edited("  trap; exit;\n",
               [](auto& editor, const auto& all) { editor.erase(all[0].node); }) == "  exit;\n");
}

TEST_CASE("replacing changes a statement or an operand or a modifier") {
  const std::string body = "  add.u32   %r0 ,%r1, /* c */ 1;\n";
  CHECK(edited(body, [](auto& editor, const auto& all) {
          editor.replace(all[0].operands[2], "(3 + 4)");
        }) == "  add.u32   %r0 ,%r1, /* c */ (3 + 4);\n");
  CHECK(edited(body, [](auto& editor, const auto& all) {
          editor.replace(all[0].node.child(".u32"), ".s32");
        }) == "  add.s32   %r0 ,%r1, /* c */ 1;\n");
  CHECK(edited(body, [](auto& editor, const auto& all) {
          editor.replace(all[0].node, "trap; exit;");
        }) == "  trap;\n  exit;\n");
  CHECK(edited("  mov.u32%r0,1;\n", [](auto& editor, const auto& all) {
          editor.replace(all[0].operands[0], "x");
        }) == "  mov.u32 x,1;\n");
}

TEST_CASE("an edit that is refused changes nothing") {
  const std::string body = "  add.u32 %r0, %r1, 1;\n  exit;\n";
  CHECK(
      edited(body, [](ptx::Editor& editor, const Instructions& all) {
        CHECK(error_of([&] { editor.replace(all[0].operands[2], "1; trap"); }).kind == "syntax");
        CHECK(error_of([&] { editor.replace(all[0].node, "trap; }"); }).kind == "syntax");
        CHECK(has(error_of([&] { editor.erase(all[0].operands[0]); }).message, "not a statement"));
        CHECK(has(error_of([&] { editor.rename(all[0].operands[0], "%r1"); }).message, "in use"));
        CHECK(
            has(error_of([&] { editor.rename(all[0].operands[0], "a b"); }).message, "cannot be"));
        editor.erase(all[1].node);
        CHECK(has(error_of([&] { editor.erase(all[1].node); }).message, "erased or replaced"));
      }) == "  add.u32 %r0, %r1, 1;\n");
}

TEST_CASE("views outlast any number of edits") {
  edited("  exit;\n", [](ptx::Editor& editor, const Instructions& all) {
    for (int i = 0; i < 2000; ++i) {
      editor.insert_before(all[0].node, "add.u32 %r0, %r1, 1;");
    }
    CHECK(all[0].opcode == "exit");
  });
}

TEST_CASE("renaming follows scopes and ranges") {
  const std::string body = "  mov.b32 %r1, %r2;\n  { .reg .b32 %r1; mov.b32 %r1, %r2; }\n";
  CHECK(edited(body, [](auto& editor, const auto& all) {
          editor.rename(all[0].operands[0], "%sum");
        }) == "  .reg .b32 %sum;\n  mov.b32 %sum, %r2;\n  { .reg .b32 %r1; mov.b32 %r1, %r2; }\n");
  CHECK(edited(body, [](ptx::Editor& editor, const Instructions& all) {
          const ptx::Node declaration = editor.parent(all[0].node).child(ptx::Kind::declaration);
          editor.rename(ptx::variables(declaration)[0].node.first(), "%x");
        }) == ".reg .b32 %x<3>;\n  mov.b32 %x1, %x2;\n  { .reg .b32 %r1; mov.b32 %r1, %x2; }\n");
}

TEST_CASE("renaming a function reaches its declaration and its callers") {
  ptx::Module module = ptx::parse(".func f(); .entry k() { call f; } .func f() { ret; }");
  ptx::Editor(module).rename(module.root().first().child(ptx::Kind::name), "helper");
  CHECK(ptx::emit(module) == ".func helper(); .entry k() { call helper; } .func helper() { ret; }");
}

TEST_CASE("renaming sees earlier edits, other functions and debug sections") {
  ptx::Module module = ptx::parse(
      ".global .u32 g; .entry a() { .reg .b32 x; L: ld.u32 x, [g]; } "
      ".entry b() { .reg .b32 g, y<4>; mov.b32 g, 0; } .section .debug_info { .b64 L .b64 g }");
  ptx::Editor editor(module);
  const ptx::Node global = ptx::variables(module.root().first())[0].node.first();
  const ptx::Node load = ptx::instructions(module.root())[0].node;
  const ptx::Node local = ptx::instructions(module.root())[0].operands[0];
  editor.rename(ptx::kernels(module)[0].body.child(ptx::Kind::label).first(), "M");
  editor.rename(global, "h");
  editor.replace(load, "ld.u32 x, [h]; st.u32 [h], x;");
  editor.rename(global, "i");
  CHECK(has(error_of([&] { editor.rename(local, "z"); }).message, "was erased or replaced"));
  CHECK(has(error_of([&] { editor.rename(global, "y3"); }).message, "already in use"));
  const ptx::Node loaded = ptx::instructions(module.root())[0].operands[0];
  CHECK(has(error_of([&] { editor.rename(loaded, "i"); }).message, "already in use"));
  editor.rename(loaded, "h");
  CHECK(ptx::format(module) ==
        ptx::format(ptx::parse(
            ".global .u32 i; .entry a() { .reg .b32 h; M: ld.u32 h, [i]; st.u32 [i], h; } "
            ".entry b() { .reg .b32 g, y<4>; mov.b32 g, 0; } .section .debug_info { .b64 M .b64 i "
            "}")));
}

TEST_CASE("a spliced builder is checked and takes no name of its host") {
  CHECK(edited("  exit;\n", [](ptx::Editor& editor, const Instructions& all) {
          const ptx::FunctionView kernel = ptx::kernels(editor.module())[0];
          const Diagnostic wrong = error_of([&] {
            ptx::splice(editor, kernel, [](ptx::Builder& k, ptx::Cursor& at) {
              k << ptx::add.u64(at.reg("%r0"), 1, 2);
            });
          });
          CHECK(wrong.kind == "operand");
          ptx::splice(editor, kernel, [&](ptx::Builder& k, ptx::Cursor& at) {
            at.before(all[0].node);
            k << ptx::mov.b32(k.reg(b32), at.reg("%r2"));
          });
        }) == ".reg .b32 %r_1_<1>;\n  .reg .b32 %r<3>;\n  mov.b32 %r_1_0, %r2;\n  exit;\n");
}

TEST_ON_EVERY_DEVICE(counts_loads, "the example counts the global loads of nvcc's saxpy") {
  const std::string path = source_path("corpus/nvcc/saxpy.sm_75.ptx");
  // A pack takes both programs to another machine, where the build's path means nothing.
  const std::filesystem::path tests = std::filesystem::read_symlink("/proc/self/exe");
  const CommandResult result = run_command({tests.parent_path() / "example-9-count-loads", path});
  REQUIRE(result.status == 0);
  CHECK(ptx::check(result.out, "counted").empty());
  const Buffer x = device.upload(std::vector<float>(100, 1));
  const Buffer y = device.upload(std::vector<float>(100, 2));
  const Buffer total = device.upload(std::vector<std::uint64_t>{0});
  const std::string name(ptx::kernels(ptx::parse(result.out))[0].name);
  device.create_stream().launch(device.load(result.out).function(name), {.block = {128}},
                                {100, 3.0F, x.data(), y.data(), total.data()});
  CHECK(y.download<float>() == std::vector<float>(100, 5));
  CHECK(total.download<std::uint64_t>()[0] == 200);
}

}  // namespace
}  // namespace warpsmith::test
