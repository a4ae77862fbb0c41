#include "inspect/cures.hpp"

#include <algorithm>
#include <array>

namespace warpsmith::inspection {
namespace {

// NVIDIA does not document the codes, so a message is recognized by its words.
constexpr auto cures = std::to_array<Cure>({
    {"ignored to maintain compatibility across", Suspect::setmaxnreg,
     "use setmaxnreg in the kernel itself, and assemble the module whole, not as relocatable code"},
    {"ignored to allow debugging", Suspect::setmaxnreg,
     "remove 'debug' from .target, or compile without -G; line numbers need only .loc"},
    {"ignored to maintain compatibility into", Suspect::call,
     "remove the call to the .extern function, or define that function in this module"},
    {"ignored to maintain minimum register", Suspect::lowest_setmaxnreg,
     "raise this count: an instruction after it, such as a wgmma with its accumulators, needs more "
     "registers than that at once"},
    {"unable to determine register count at entry", Suspect::setmaxnreg,
     "fix the kernel's register count at entry: give it .maxnreg, or both .maxntid and "
     ".minnctapersm"},
    {"presence of Extern calls", Suspect::call,
     "remove the calls to .extern and recursive functions from a module that uses wgmma"},
    {"crossing function boundary", Suspect::call,
     "inline or remove the call, which may be a print or an assertion; a function that is not "
     "inlined serializes wgmma even outside the main loop"},
    {"insufficient register resources for the wgmma pipeline", Suspect::wgmma,
     "the wgmmas in flight together need more registers than a thread has: use a smaller "
     "accumulator tile, wait between them, or raise .maxnreg or setmaxnreg"},
    {"insufficient register resources for the function", Suspect::wgmma,
     "the accumulators leave too few registers for the other values: raise .maxnreg or the "
     "consumers' setmaxnreg, use a smaller accumulator tile, or keep fewer values live"},
    {"defining input registers", Suspect::writes_input,
     "write the registers of A before wgmma.fence, and do not change them until wgmma.wait_group "
     "has waited for the wgmma that reads them"},
    {"reading accumulator registers", Suspect::reads_accumulator,
     "read accumulators only after wgmma.commit_group and a wgmma.wait_group that waits for their "
     "group, on every path"},
    {"defining accumulator registers", Suspect::writes_accumulator,
     "write accumulators only before wgmma.fence or after wgmma.wait_group; and zero them once "
     "before the main loop even if the first wgmma ignores them, which ptxas before 12.9 needs"},
    {"ill formed pipeline stage", Suspect::wgmma,
     "on every path, run wgmma.fence, the wgmmas, wgmma.commit_group and wgmma.wait_group, in that "
     "order"},
    {"compiler-inserted WG.DP", Suspect::wgmma,
     "put wgmma.wait_group before the accumulators are used, outside any branch that only some "
     "threads take"},
    {"compiler-inserted WG.AR", Suspect::wgmma,
     "put wgmma.fence directly before the wgmmas, with no branch between them"},
    {"warpgroup.arrive is injected", Suspect::wgmma,
     "put wgmma.fence before this wgmma, after the last instruction that writes its registers"},
    {"warpgroup.wait is injected", Suspect::wgmma,
     "put wgmma.commit_group and wgmma.wait_group before this use of the accumulators"},
});

}  // namespace

Cure cure_for(std::string_view message) {
  const auto* cure = std::ranges::find_if(cures, [&](const Cure& known) {
    return message.find(known.phrase) != std::string_view::npos;
  });
  return cure == cures.end() ? Cure{"", Suspect::none, ""} : *cure;
}

}  // namespace warpsmith::inspection
