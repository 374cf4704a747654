# Ends its own process group when standard input closes, which is when the parent dies.
# The first line of input is the id of the child, which gets three seconds to stop by itself.
trap '' TERM HUP INT
read -r child
read -r _
kill -TERM 0
kill -CONT 0
tenths=30
while [ "$tenths" -gt 0 ] && kill -0 "$child"; do
    sleep 0.1
    tenths=$((tenths - 1))
done
kill -KILL 0
