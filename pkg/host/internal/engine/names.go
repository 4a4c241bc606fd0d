package engine

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hindsight/hindsight/pkg/internal/flat"
)

// A game's names reach generated source only through this file, as ASCII letters, digits and underscores.

// notInC has the words that cannot name a field: the keywords of C and C++, the types that the header uses, and the
// lower-case macros of compilers, the C library, Windows and Qt.
var notInC = strings.Fields(`
	alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await
	co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert decltype
	default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long
	mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
	reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch template
	this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void
	volatile wchar_t while xor xor_eq
	int32_t int64_t uint8_t uint64_t size_t
	linux unix i386 errno stdin stdout stderr complex imaginary noreturn environ
	near far small hyper interface pascal cdecl signals slots emit foreach forever`)

// notInCSharp has the members that every struct has. No keyword of C# starts with a capital.
var notInCSharp = strings.Fields("Equals GetHashCode GetType ToString MemberwiseClone ReferenceEquals Finalize")

// words splits "last_hit", "last hit" and "lastHit" alike. A letter outside ASCII is spelt by its number.
func words(name string) []string {
	var spaced strings.Builder
	var before rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(before) {
			spaced.WriteByte(' ')
		}
		spaced.WriteString(spell(r))
		before = r
	}
	return strings.Fields(spaced.String())
}

func spell(r rune) string {
	switch {
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return " "
	case r > unicode.MaxASCII:
		return fmt.Sprintf("u%04x", r)
	}
	return string(r)
}

func snake(name string) string { return strings.ToLower(strings.Join(words(name), "_")) }

func pascal(name string) string { return flat.Identifier(strings.Join(words(name), " ")) }

func typeName(t *flat.Type) string {
	if t.Name == "LevelData" {
		return "Level"
	}
	return pascal(t.Name)
}

// identifier keeps a name from starting with a digit, and from being one that is taken.
func identifier(name string, taken ...string) string {
	switch {
	case name != "" && unicode.IsDigit(rune(name[0])):
		return "_" + name
	case slices.Contains(taken, name):
		return name + "_"
	}
	return name
}

// names finds those of a game's that a language would spell alike.
type names struct {
	language string
	taken    map[[2]string]string
	err      error
}

// claim returns how a name is spelt in a scope, such as a struct.
func (n *names) claim(scope, declared, spelt string) string {
	if n.taken == nil {
		n.taken = map[[2]string]string{}
	}
	other, clashes := n.taken[[2]string{scope, spelt}]
	switch {
	case n.err != nil:
	case len(words(declared)) == 0:
		n.err = fmt.Errorf("%s: %q has no letter or digit to make a name of in %s; rename it", scope, declared, n.language)
	case clashes:
		n.err = fmt.Errorf("%s: %q and %q would both be %s in %s; rename one", scope, other, declared, spelt, n.language)
	}
	n.taken[[2]string{scope, spelt}] = declared
	return spelt
}
