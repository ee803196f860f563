package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

// Piece is one statement of a script, without its delimiter.
type Piece struct {
	Offset int
	Text   string
}

var delimiterCommand = regexp.MustCompile(`^(?i:delimiter)[ \t]+(\S+)`)

// Split cuts a script at its semicolons. It keeps the BEGIN ... END body of a routine or trigger
// whole, follows the mysql client's DELIMITER command, and drops pieces that hold only comments.
func (s Syntax) Split(script string) ([]Piece, error) {
	var pieces []Piece
	var blocks blockTracker
	delimiter := ";"
	start, end := -1, 0
	finish := func() {
		if start >= 0 {
			pieces = append(pieces, Piece{start, script[start:end]})
		}
		start, blocks = -1, blockTracker{}
	}
	for offset := 0; offset < len(script); {
		if start < 0 {
			if command := delimiterCommand.FindStringSubmatch(script[offset:]); command != nil {
				delimiter = command[1]
				offset += len(command[0])
				continue
			}
		}
		if strings.HasPrefix(script[offset:], delimiter) && (delimiter != ";" || blocks.closed()) {
			finish()
			offset += len(delimiter)
			continue
		}
		t, err := s.tokenAt(script, offset)
		if err != nil {
			return nil, err
		}
		if t.kind == word {
			t.text, _, _ = strings.Cut(t.text, delimiter) // as in END$$
			blocks.see(strings.ToUpper(t.text))
		}
		// Hints and versioned comments mean something to the server.
		if t.kind != space && (t.kind != comment || strings.HasPrefix(t.text, "/*!") || strings.HasPrefix(t.text, "/*+")) {
			if end = offset + len(t.text); start < 0 {
				start = offset
			}
		}
		offset += len(t.text)
	}
	finish()
	return pieces, nil
}

// blockTracker counts the open blocks of a CREATE statement that has a body.
type blockTracker struct {
	words    int
	creates  bool
	begins   bool
	hasBody  bool
	depth    int
	afterEnd bool
}

func (b *blockTracker) see(word string) {
	afterEnd := b.afterEnd
	b.afterEnd = false
	switch b.words++; {
	case b.words == 1:
		b.creates, b.begins = word == "CREATE", word == "BEGIN"
	case b.begins && word == "BATCH": // CQL's BEGIN BATCH ... APPLY BATCH
		b.depth = 1 - b.depth
	case !b.hasBody:
		b.creates = b.creates && word != "TABLE" && word != "VIEW" && word != "INDEX"
		b.hasBody = b.creates && slices.Contains([]string{"TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"}, word)
	case word == "END":
		b.depth--
		b.afterEnd = true
	case afterEnd && slices.Contains([]string{"IF", "LOOP", "WHILE", "REPEAT"}, word):
		b.depth++ // that END closed a block which was not counted
	case word == "BEGIN", word == "CASE" && !afterEnd:
		b.depth++
	}
}

func (b *blockTracker) closed() bool {
	b.afterEnd = false
	return b.depth <= 0
}
