import os
import sys

from mullion import find_program

os.execv(find_program(), ["mullion", *sys.argv[1:]])
