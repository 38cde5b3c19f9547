import django.db.models.deletion
import tickets.models.rendering
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0002_cache_table'),
        ('tickets', '0002_search_index'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='ticket',
            name='ticket_queue',
        ),
        migrations.AddField(
            model_name='message',
            name='html',
            field=tickets.models.rendering.RenderedBody(default='', editable=False),
        ),
        migrations.AlterField(
            model_name='event',
            name='ticket',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='events', to='tickets.ticket'),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(fields=['ticket', 'id'], name='event_timeline'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(fields=['status', 'updated_at'], name='ticket_by_status'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(models.Q(('handler', 'human'), ('status', 'open')), models.Q(('handler', 'ai'), ('status__in', ['open', 'waiting']), ('awaits_approval', True)), _connector='OR'), fields=['-priority', 'id'], name='queue_needs_person'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('handler', 'ai'), ('status__in', ['open', 'waiting']), ('awaits_approval', True)), fields=['-priority', 'id'], name='queue_approvals'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('assignee', None), ('handler', 'human'), ('status__in', ['open', 'waiting'])), fields=['-priority', 'id'], name='queue_unassigned'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('handler', 'ai'), ('status__in', ['open', 'waiting'])), fields=['-priority', 'id'], name='queue_ai'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('awaits_approval', False), ('status', 'waiting')), fields=['-priority', 'id'], name='queue_waiting'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('status__in', ['open', 'waiting'])), fields=['assignee', '-priority', 'id'], name='queue_mine'),
        ),
        migrations.AddIndex(
            model_name='ticket',
            index=models.Index(condition=models.Q(('status__in', ['open', 'waiting']), models.Q(('public_title', ''), _negated=True)), fields=['product'], name='known_issues'),
        ),
    ]
