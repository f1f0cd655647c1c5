LIBS += -pthread
