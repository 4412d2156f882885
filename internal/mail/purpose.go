package mail

import (
	"strings"

	"github.com/emersion/go-message/textproto"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

// purpose is why a message was sent. It decides what the earlier mail inside
// it is: history in a reply, but the matter itself in a forward.
type purpose int

const (
	fresh purpose = iota
	reply
	forward
)

// Exchange and others mark some automatic mail only in the subject.
var automaticPrefixes = setOf(
	"autoreply", "auto reply", "auto-reply", "auto response", "auto-response", "automatic reply",
	"out of office", "out of office autoreply", "out of office reply", "out of the office",
	"automatische antwort", "abwesenheitsnotiz", "réponse automatique", "respuesta automática",
	"risposta automatica", "resposta automática", "automatisch antwoord", "autosvar", "automatiskt svar",
	"automatisk svar", "automatikus válasz", "автоматический ответ", "自动回复", "自动答复", "自動応答",
	"undeliverable", "unzustellbar", "non remis", "returned mail", "mail delivery failed",
)

func purposeOf(header textproto.Header, m *Message) purpose {
	switch mark := text.FirstMark([]byte(m.Subject)); {
	case m.Automatic:
		return reply
	case mark == text.ForwardMark:
		return forward
	case mark == text.ReplyMark || m.InReplyTo != "" || header.Has("References"):
		return reply
	}
	return fresh
}

// isAutomatic reports whether a program sent the message in answer to another.
// "Auto-Submitted: auto-generated" is not enough: contact forms and alerts
// carry it, and they are what a mailbox is about.
func isAutomatic(header textproto.Header, m *Message) bool {
	lower := func(key string) string { return strings.ToLower(header.Get(key)) }
	sender, _, _ := strings.Cut(m.From, "@")
	return strings.HasPrefix(lower("Auto-Submitted"), "auto-replied") ||
		strings.HasPrefix(lower("Content-Type"), "multipart/report") ||
		lower("Precedence") == "auto_reply" ||
		header.Has("X-Autoreply") && lower("X-Autoreply") != "no" ||
		header.Has("X-Autorespond") || header.Has("X-Failed-Recipients") ||
		header.Get("Return-Path") == "<>" ||
		strings.EqualFold(sender, "mailer-daemon") ||
		automaticPrefixes[subjectPrefix(m.Subject)]
}

// subjectPrefix returns, in lower case, what stands before the first colon of a
// subject, after any tags such as "[list]".
func subjectPrefix(subject string) string {
	end := strings.IndexAny(subject, ":：")
	if end < 0 {
		return ""
	}
	prefix := subject[strings.LastIndexAny(subject[:end], "[]")+1 : end]
	return strings.ToLower(strings.TrimSpace(prefix))
}

func setOf(words ...string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}
