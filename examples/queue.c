/* A growing queue of jobs. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INITIAL_CAPACITY 8
#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct job {
    char name[32];
    int priority;
};

struct queue {
    struct job *jobs;
    size_t length;
    size_t capacity;
};

static int queue_grow(struct queue *queue)
{
    size_t capacity = MAX(queue->capacity * 2, INITIAL_CAPACITY);
    struct job *jobs = realloc(queue->jobs, capacity * sizeof(*jobs));

    if (jobs == NULL) {
        fprintf(stderr, "out of memory (%zu jobs)\n", capacity);
        return -1;
    }
    queue->jobs = jobs;
    queue->capacity = capacity;
    return 0;
}

int queue_push(struct queue *queue, const char *name, int priority)
{
    struct job *job;

    if (queue->length == queue->capacity && queue_grow(queue) != 0)
        return -1;
    job = &queue->jobs[queue->length++];
    strncpy(job->name, name, sizeof(job->name) - 1);
    job->name[sizeof(job->name) - 1] = '\0'; // strncpy may not end it
    job->priority = priority;
    return 0;
}

int queue_most_urgent(const struct queue *queue)
{
    int best = -1;

    for (size_t i = 0; i < queue->length; i++) {
        if (best < 0 || queue->jobs[i].priority > queue->jobs[best].priority)
            best = (int)i;
    }
    return best;
}

void queue_free(struct queue *queue)
{
    free(queue->jobs);
    queue->jobs = NULL;
    queue->length = 0;
    queue->capacity = 0;
}
