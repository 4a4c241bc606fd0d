// Package msgpack is the few primitives of github.com/vmihailenco/msgpack that package wire uses. A browser
// gets a copy of their behaviour instead, since importing the library links all of its reflection, which is a
// tenth of a game's download. The tests hold the two to the same bytes.
package msgpack
