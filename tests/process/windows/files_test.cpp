#include <boost/algorithm/string/case_conv.hpp>

#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/temporary_file.hpp"
#include "plugboard/process/windows/win32.hpp"
#include "support/harness.hpp"
// It needs windows.h first.
#include <aclapi.h>

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;
using namespace process;

bool may_everyone_read(const fs::path& path) {
  PACL entries = nullptr;
  PSECURITY_DESCRIPTOR rights = nullptr;
  EXPECT_EQ(::GetNamedSecurityInfoW(path.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr, &entries,
                                    nullptr, &rights),
            ERROR_SUCCESS);
  for (DWORD i = 0; i < entries->AceCount; ++i) {
    ACCESS_ALLOWED_ACE* entry = nullptr;
    ::GetAce(entries, i, reinterpret_cast<void**>(&entry));
    if (entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && ::IsWellKnownSid(&entry->SidStart, WinWorldSid))
      return true;
  }
  return false;
}

TEST(WindowsFiles, ArePrivateToTheUser) {
  const TempFolder root;
  ConfinedFolder::make(root.path() / "state/plugboard").write({"journal", "record"}, "x");
  ASSERT_TRUE(create_private_file(root.path() / "transcript"));
  for (const char* const name :
       {"", "state", "state/plugboard/journal", "state/plugboard/journal/record", "transcript"})
    EXPECT_FALSE(may_everyone_read(root.path() / name)) << name;
}

TEST(WindowsFiles, HaveNamesInUtf8) {
  EXPECT_EQ(fs::path("é会😀x").native(), L"é会😀x");
  EXPECT_EQ(fs::path(L"é会😀x").string(), "é会😀x");
}

TEST(WindowsFiles, GoInTheUsersLocalFolder) {
  EXPECT_EQ(state_folder("NO_SUCH_VARIABLE", "orca"), fs::path(*variable("LOCALAPPDATA")) / "plugboard" / "orca");
}

TEST(WindowsFiles, OnAShareAreRefusedAndNotPutOnADrive) {
  const TempFolder root;
  for (const Words& command : {Words{"plugboard", "serve", "--port", "0", "--data-dir"},
                               Words{"plugboard", "new", "mcp"}, Words{"plugboard-check"}}) {
    const Finished refused = run(concat(command, {R"(\\localhost\share\data)"}));
    EXPECT_NE(refused.status, 0);
    EXPECT_CONTAINS(refused.err, R"(\\localhost\share\data)");
  }
  EXPECT_FALSE(fs::exists(root.path().root_path() / "localhost"));
  EXPECT_FALSE(fs::exists(R"(\localhost)"));
  std::error_code error;
  EXPECT_EQ(weakly_real_path(R"(\\.\pipe\any)", error), "");
  EXPECT_EQ(error, std::errc::not_supported);
  EXPECT_EQ(weakly_real_path(R"(\\?\)" + (root.path() / "new").string(), error), root.path() / "new");
}

TEST(WindowsFiles, HaveNoNameThatIsAPathAStreamOrADevice) {
  const TempFolder root;
  const ConfinedFolder folder = ConfinedFolder::make(root.path() / "inner");
  for (const std::string name :
       {"..\\escaped", "a\\b", "C:x", "file:stream", "NUL", "com1.txt", "dot.", "space ", "*"}) {
    EXPECT_THROW(folder.write({name}, "x"), FileError) << name;
    EXPECT_THROW(folder.write({name, "file"}, "x"), FileError) << name;
    EXPECT_THROW(std::ignore = folder.create({name}, "x"), FileError) << name;
    EXPECT_NO_THROW(ConfinedFolder(root.path()).write({as_file_name(name)}, "x")) << name;
  }
  EXPECT_TRUE(fs::is_empty(root.path() / "inner"));
  EXPECT_EQ(as_file_name("team/my:tool"), "team/my%3Atool");
}

TEST(WindowsFiles, StayAsTheyWereWhileAnotherProgramHoldsThem) {
  const TempFolder root;
  const fs::path file = root.write("held", "old");
  const Descriptor held =
      own_handle(::CreateFileW(file.c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
  try {
    ConfinedFolder(root.path()).write({"held"}, "new");
    ADD_FAILURE() << "it was replaced";
  } catch (const FileError& error) {
    EXPECT_CONTAINS(error.what(), "held is open in another program");
  }
  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(root.path()), {}), 1);
}

TEST(WindowsFiles, HaveOneRealPathHoweverItIsSpelt) {
  const TempFolder root;
  const fs::path file = root.write("Folder/File.txt", "");
  std::error_code error;
  EXPECT_EQ(real_path(boost::to_lower_copy(file.generic_string()), error).string(), file.string());
  EXPECT_EQ(weakly_real_path(root.path() / "FOLDER/gone/../new/x", error), root.path() / "Folder/new/x");
  EXPECT_EQ(file_uri(R"(D:\work\a.txt)"), "file:///D:/work/a.txt");
  for (const char* const path : {R"(D:\a)", "d:/a", R"(\\server\share)"}) EXPECT_TRUE(is_absolute_path(path)) << path;
  for (const char* const path : {"D:a", R"(\a)", "/a", "a", ""}) EXPECT_FALSE(is_absolute_path(path)) << path;
}

}  // namespace
}  // namespace plugboard::test
