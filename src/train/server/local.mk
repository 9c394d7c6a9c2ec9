libinternal_la_SOURCES += \
	src/train/server/claims.c src/train/server/claims.h \
	src/train/server/client.c src/train/server/client.h \
	src/train/server/link.h \
	src/train/server/messages.c src/train/server/messages.h \
	src/train/server/post.c src/train/server/post.h \
	src/train/server/server.c src/train/server/server.h
