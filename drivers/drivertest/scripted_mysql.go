package drivertest

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Answer is a scripted server's reply to one statement. Without Rows or a Code it is a plain OK.
type Answer struct {
	// Rows starts with the names of the columns. The text NULL stands for a null.
	Rows    [][]string
	Code    uint16
	Message string
	// Hangs: no reply comes, until the client closes the socket.
	Hangs bool
}

// ScriptedMySQL speaks the text protocol, to stand in for Doris, TiDB and DBTrail.
type ScriptedMySQL struct {
	Address string
	answer  func(statement string) Answer
	mu      sync.Mutex
	seen    []string
}

// NewScriptedMySQL starts one for the length of the test.
func NewScriptedMySQL(t testing.TB, answer func(statement string) Answer) *ScriptedMySQL {
	s := &ScriptedMySQL{answer: answer}
	s.Address = serve(t, s.converse)
	return s
}

// Seen returns a line for each login and statement so far, and "closed" for each hang that ended.
func (s *ScriptedMySQL) Seen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.seen, "\n")
}

func (s *ScriptedMySQL) note(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, line)
}

const (
	mysqlGreeting = "\x0a5.7.99\x00\x07\x00\x00\x0012345678\x00\x09\xa2\x2d\x02\x00\x0b\x00\x15\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
		"123456789012\x00mysql_native_password\x00"
	mysqlOK   = "\x00\x00\x00\x02\x00\x00\x00"
	mysqlEOF  = "\xfe\x00\x00\x02\x00"
	comQuit   = 1
	comQuery  = 3
	comPing   = 14
	userStart = 32
)

func (s *ScriptedMySQL) converse(conn net.Conn) {
	var sequence byte
	send := func(packets ...string) {
		for _, packet := range packets {
			header := binary.LittleEndian.AppendUint32(nil, uint32(len(packet))|uint32(sequence)<<24)
			_, _ = conn.Write(append(header, packet...)) // the next read fails too
			sequence++
		}
	}
	receive := func() []byte {
		var header [4]byte
		_, _ = io.ReadFull(conn, header[:]) // a failure gives an empty packet
		packet, _ := io.ReadAll(io.LimitReader(conn, int64(binary.LittleEndian.Uint32(header[:])&0xffffff)))
		sequence = header[3] + 1
		return packet
	}
	send(mysqlGreeting)
	login := receive()
	if len(login) < userStart {
		return
	}
	user, _, _ := bytes.Cut(login[userStart:], []byte{0})
	s.note("login " + string(user))
	send(mysqlOK)
	for packet := receive(); len(packet) > 0 && packet[0] != comQuit; packet = receive() {
		answer := Answer{Code: 1295, Message: "this cannot be prepared"} // which makes a client send text
		switch packet[0] {
		case comQuery:
			s.note(string(packet[1:]))
			answer = s.answer(string(packet[1:]))
		case comPing:
			answer = Answer{}
		}
		if answer.Hangs {
			receive()
			s.note("closed")
			return
		}
		send(answer.packets()...)
	}
}

func counted(text string) string {
	return string(binary.LittleEndian.AppendUint16([]byte{0xfc}, uint16(len(text)))) + text
}

func (a Answer) packets() []string {
	if a.Code != 0 {
		return []string{string(binary.LittleEndian.AppendUint16([]byte{0xff}, a.Code)) + "#HY000" + a.Message}
	} else if len(a.Rows) == 0 {
		return []string{mysqlOK}
	}
	packets := []string{string([]byte{byte(len(a.Rows[0]))})}
	for i, name := range a.Rows[0] {
		columnType := "\x08" // BIGINT, unless a value needs VARCHAR
		if slices.ContainsFunc(a.Rows[1:], func(row []string) bool { _, err := strconv.Atoi(row[i]); return err != nil && row[i] != "NULL" }) {
			columnType = "\xfd"
		}
		packets = append(packets, "\x03def\x00\x00\x00"+counted(name)+"\x00\x0c\x2d\x00\xff\x00\x00\x00"+columnType+"\x00\x00\x00\x00\x00")
	}
	packets = append(packets, mysqlEOF)
	for _, row := range a.Rows[1:] {
		var packet strings.Builder
		for _, cell := range row {
			packet.WriteString(strings.Replace(counted(cell), counted("NULL"), "\xfb", 1))
		}
		packets = append(packets, packet.String())
	}
	return append(packets, mysqlEOF)
}
